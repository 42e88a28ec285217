// run: x60 -O0
// in: in_memory
// count: 2 ^sw
// in: in_register
// not: \(sp\)
// in: freed
// count: 2 ^sw
// in: address_taken
// check: ^sw .*\(sp\)
// run: x60 -O0 -fno-register-variables
// in: in_register
// count: 2 ^sw
void in_memory(void) {
    int count = 0;
    while (count < 100) count++;
}

void in_register(void) {
    int count;
    regVar(0, count);
    count = 0;
    while (count < 100) count++;
}

void freed(void) {
    int count;
    regVar(0, count);
    count = 0;
    regVar(0, 0);
    while (count < 100) count++;
}

void address_taken(void) {
    int count, *alias;
    regVar(0, count, alias);
    alias = &count;
    count = 1;
}
