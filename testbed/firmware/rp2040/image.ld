/* The whole image lies in the RP2040's RAM, behind its vector table. */
ENTRY(vectors)
SECTIONS {
  . = 0x20000000;
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
  .init_array : { constructors_start = .; KEEP(*(.init_array*)) constructors_end = .; }
  .data : { *(.data*) }
  .bss : { *(.bss*) }
  /DISCARD/ : { *(.ARM.exidx*) }
  stack_top = 0x20040000;
}
