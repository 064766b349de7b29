# What the shim was installed for, as runtime/settings.rs reads it.
    .section .rodata
    .globl hipify_settings
    .hidden hipify_settings
hipify_settings:
    .incbin "settings"

    .section .note.GNU-stack, "", @progbits
