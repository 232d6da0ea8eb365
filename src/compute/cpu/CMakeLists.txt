# No file here needs flags of its own: each isa_*.c names its instruction set in a pragma.
file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(emo_core PRIVATE ${sources})
