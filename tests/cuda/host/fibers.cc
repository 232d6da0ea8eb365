/* A block's threads as fibers. A warp's lanes take turns until all wait at a barrier or have ended,
 * so a missing barrier shows as a warp that has run far ahead of the next. */
#undef _FORTIFY_SOURCE /* its longjmp refuses to change stacks */
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <ucontext.h>

#include "emulator.h"

__thread uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace {

constexpr int WARP = 32, MOST_THREADS = 1024, STACK_BYTES = 32 << 10;

enum state { ENDED, AT_EXCHANGE, AT_BARRIER };

/* ucontext only starts a fiber: swapcontext makes a system call, and _longjmp does not. */
struct fiber {
    jmp_buf place;
    std::unique_ptr<char[]> stack;
    state waiting;
    int exchanges;
};

struct block {
    fiber fibers[MOST_THREADS];
    jmp_buf scheduler;
    const std::function<void()> *kernel;
    offer offers[2][WARP]; /* in turn: one lane may offer anew before the next has read */
};

__thread block *current;

__attribute__((noinline)) void pause_as(state reason) {
    fiber &own = current->fibers[threadIdx.x];
    own.waiting = reason;
    if (!_setjmp(own.place))
        _longjmp(current->scheduler, 1);
}

void serve() {
    while (true) {
        (*current->kernel)();
        pause_as(ENDED);
    }
}

void start(fiber &own) {
    own.stack.reset(new char[STACK_BYTES]);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {own.stack.get(), 0, STACK_BYTES};
    makecontext(&context, serve, 0);
    setcontext(&context);
}

__attribute__((noinline)) state resume(int thread) {
    threadIdx.x = thread;
    if (!_setjmp(current->scheduler)) {
        fiber &own = current->fibers[threadIdx.x];
        if (own.stack)
            _longjmp(own.place, 1);
        start(own);
    }
    return current->fibers[threadIdx.x].waiting;
}

void require_together(state one, state other) {
    if (one == other)
        return;
    fprintf(stderr, "thread %u of block %u parts from the others at a shuffle or barrier\n",
            threadIdx.x, blockIdx.x);
    abort();
}

state run_warp(int first) {
    state reached = AT_EXCHANGE;
    while (reached == AT_EXCHANGE) {
        reached = resume(first);
        for (int lane = 1; lane < WARP; lane++)
            require_together(reached, resume(first + lane));
    }
    return reached;
}

void run_block(int threads) {
    state reached = AT_BARRIER;
    while (reached == AT_BARRIER) {
        reached = run_warp(0);
        for (int first = WARP; first < threads; first += WARP)
            require_together(reached, run_warp(first));
    }
}

} // namespace

void run_grid(dim3 grid, int threads, const std::function<void()> &kernel) {
    static thread_local const auto own = std::make_unique<block>();
    current = own.get();
    current->kernel = &kernel;
    gridDim = {grid.x, grid.y, 1};
    blockDim = {(unsigned)threads, 1, 1};
    for (blockIdx.y = 0; blockIdx.y < grid.y; blockIdx.y++)
        for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++)
            run_block(threads);
}

void wait_for_block() {
    pause_as(AT_BARRIER);
}

const offer *exchange(const offer &own) {
    offer *all = current->offers[current->fibers[threadIdx.x].exchanges++ & 1];
    all[threadIdx.x % WARP] = own;
    pause_as(AT_EXCHANGE);
    return all;
}
