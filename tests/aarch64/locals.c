/* Thread-local variables, for a shared library or the program itself. */
_Thread_local unsigned long exported[8];
static _Thread_local unsigned long hidden[8];

unsigned long stir_locals(unsigned long value);

unsigned long stir_locals(unsigned long value) {
    exported[value % 8] += hidden[value % 7] ^ value;
    return hidden[value % 5] += exported[value % 3];
}
