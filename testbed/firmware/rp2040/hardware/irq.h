// Stands in for the Pico SDK's header of this name.
#pragma once

void irq_set_exclusive_handler(unsigned irq, void (*handler)());
void irq_set_enabled(unsigned irq, bool enabled);
