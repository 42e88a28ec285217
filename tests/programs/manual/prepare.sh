# Makes the other files that the manual's commands name. $1 is the repository.
cp -r "$1"/examples "$1"/tests/programs/suite/* .
cp examples/alpha/hello.s examples/riscv/dot.s examples/m68k/sum.asm examples/spu/sum.s .
printf 'print *, sqrt(2.0)\nend\n' >solve.f90
for name in hello k main prog; do cp kernel.c $name.c; done
for name in old new; do cp loop.s $name.s; done
echo 'Some input.' | tee input.txt >job.bin
ln -s "$(command -v riscv64-linux-gnu-gcc)" patched-gcc
mkdir -p .local/share/bash-completion/completions .config/fish/completions .zfunc

cyclade cc --cpu 21164 -g kernel.c
cyclade cc --cpu 21164 -O0 -o old kernel.c
cp a.out new
cyclade cc --cpu x60 -o prog kernel.c
cyclade cc --cpu spu -o filter_spu kernel.c
cyclade as --cpu 21164 -c kernel.s main.s
ar rc libtools.a main.o
cyclade run --quiet --profile profile.json --json baseline.json --json-dir before ./a.out
cp -r before after
