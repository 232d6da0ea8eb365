"""Times fine-tuning and prediction on a card, beside PyTorch. tests/cuda/check.sh runs it.

Each of PyTorch's set-ups gets a process, so that they compile side by side. Then one thing is
timed at a time. Both sides are warmed up, and neither is charged for making its model. PyTorch is
not charged for recording its graphs either; we are.
"""

import argparse
import json
import multiprocessing
import subprocess
import sys
import time


def serve(setup, sizes, pipe):
    import gpu_peer
    import torch

    runs = gpu_peer.SETUPS[setup](sizes)
    torch.cuda.synchronize()
    pipe.send(torch.__version__)
    pipe.recv()
    rates = {}
    for name, run in runs.items():
        start = time.perf_counter()
        tokens = run()
        torch.cuda.synchronize()
        rates[name] = tokens / (time.perf_counter() - start)
    pipe.send(rates)


class Peer:
    def __init__(self, setup, sizes):
        self.setup = setup
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=serve, args=(setup, sizes, theirs))
        self.process.start()
        theirs.close()

    def wait(self):
        try:
            print(f"PyTorch {self.pipe.recv()} has set up {self.setup}", flush=True)
        except EOFError:
            self.process.join()

    def measure(self):
        """Nothing if the set-up has failed."""
        if self.process.exitcode:
            return {}
        self.pipe.send(None)
        rates = self.pipe.recv()
        self.process.join()
        return rates


def ours(program, mode, **options):
    arguments = [program, mode, "device=cuda", *(f"{k}={v}" for k, v in options.items())]
    return json.loads(subprocess.run(arguments, stdout=subprocess.PIPE, check=True).stdout)


def compare(title, target, peers, program, mode, **options):
    rates = {name: rate for peer in peers for name, rate in peer.measure().items()}
    result = ours(program, mode, **options)
    print(f"{title}, on {result['device']} (tokens a second)")
    for name, rate in rates.items():
        print(f"  {rate:11,.0f}  PyTorch {name}")
    rate = result["tokens_per_second"]
    ratio = f"{rate / max(rates.values()):.2f}" if rates else "unknown"
    print(f"  {rate:11,.0f}  emotopic: {ratio} times the best (target {target})", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of bench_encoder")
    parser.add_argument("--after-input", action="store_true", help="time once the input has ended")
    parser.add_argument("--texts", type=int, default=6144, help="for each fit; a multiple of 16")
    parser.add_argument("--eager-texts", type=int, default=2048)
    parser.add_argument("--prediction-texts", type=int, default=100_000)
    parser.add_argument("--fits", type=int, default=6)
    sizes = parser.parse_args()
    names = "eager", "study", "sorted_prediction", "packed_prediction"
    peers = eager, study, *predictors = [Peer(name, sizes) for name in names]
    for line in sys.stdin if sizes.after_input else ():
        print(line, end="", flush=True)
    try:
        for peer in peers:
            peer.wait()
        program, training = sizes.program, {"texts": sizes.texts, "warm_up": 1}
        compare("One fine-tune", 3, [eager], program, "train", **training)
        compare("A study", 2, [study], program, "train", **training, fits=sizes.fits)
        compare("Prediction", 1.5, predictors, program, "predict", texts=sizes.prediction_texts)
    finally:
        for peer in peers:
            peer.process.terminate()
    if any(peer.process.exitcode for peer in peers):
        sys.exit("One of PyTorch's set-ups failed, so a ratio above may flatter emotopic.")


if __name__ == "__main__":
    main()
