/* Runs a small register machine whose instructions are 16-bit words. */
#include "common.h"

struct machine {
    uint16_t registers[8], pc, memory[256];
    _Bool is_zero, has_halted;
};

#define CODE(operation, to, from, number) (operation << 12 | to << 9 | from << 6 | number)

static const uint16_t program[] = {
    CODE(0, 1, 0, 63), CODE(4, 2, 1, 0), CODE(1, 2, 3, 0), CODE(3, 2, 1, 0), CODE(5, 2, 1, 0), CODE(6, 3, 2, 3),
    CODE(2, 1, 1, 1),  CODE(7, 0, 0, 1), CODE(2, 7, 7, 1), CODE(7, 0, 0, 0), CODE(8, 0, 0, 0),
};

static void set(struct machine *machine, int number, unsigned value) {
    machine->is_zero = !(machine->registers[number] = value);
}

void step(struct machine *machine) {
    unsigned word = program[machine->pc++], to = word >> 9 & 7, number = word & 63;
    unsigned from = machine->registers[word >> 6 & 7];
    switch (word >> 12) {
    case 0: set(machine, to, number); break;
    case 1: set(machine, to, machine->registers[to] + from); break;
    case 2: set(machine, to, from - number); break;
    case 3: set(machine, to, machine->registers[to] ^ from); break;
    case 4: set(machine, to, machine->memory[(from + number) & 255]); break;
    case 5: machine->memory[(from + number) & 255] = machine->registers[to]; break;
    case 6: set(machine, to, from >> number); break;
    case 7: if (!machine->is_zero) machine->pc = number; break;
    default: machine->has_halted = 1;
    }
}

int main(void) {
    static struct machine machine = {.registers[7] = 70};
    uint32_t sum = 0;
    while (!machine.has_halted) step(&machine);
    for (int i = 0; i < 64; i++) sum = fold(sum, machine.memory[i]);
    return report(sum);
}
