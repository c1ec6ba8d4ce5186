package main

import "github.com/jetcap/jetcap/runtime/cpu/internal/asm"

// limitLoop repeats a turn of a kernel's instructions on n accumulators, with bytes of
// ones for operands. It stores the total of the accumulators, once they are widened.
func limitLoop(f *asm.Func, n int, turn func(sums asm.Group, ones asm.Reg), widen func(asm.Reg) asm.Reg) {
	turns := f.Word("turns", "int")
	total := f.Word("total", "*int32")
	sums, ones := f.Zeros(n), f.Reg(bytes(f, 1))
	f.Repeat(turns, func() { turn(sums, ones) })
	wide := asm.Each(n, func(i int) asm.Reg { return widen(f.Reg(sums[i])) })
	f.PutLane(total.At(0), f.Reg(f.Reduce(asm.AddInt, wide)[0]))
}

func same(v asm.Reg) asm.Reg { return v }

// In both of Winograd's loops, each product is (1 + 1) × (1 + 0), and counts
// two multiply-adds.
func winogradLimit(f *asm.Func) {
	zero := f.Zero()
	limitLoop(f, 8, func(sums asm.Group, ones asm.Reg) {
		for _, sum := range append(sums, sums...) {
			winogradStep(f, f.Reg(sum), [2]asm.Reg{ones, ones}, [2]asm.Reg{zero, ones})
		}
	}, func(sum asm.Reg) asm.Reg { return f.Op("VPMADDWD", words(f, 1, 1), sum) })
}

func vnniLimit(f *asm.Func) {
	limitLoop(f, 16, func(sums asm.Group, ones asm.Reg) {
		for _, sum := range sums {
			f.Emit("VPDPBUSD", ones, ones, sum)
		}
	}, same)
}

func sdotLimit(f *asm.Func) {
	limitLoop(f, 16, func(sums asm.Group, ones asm.Reg) {
		for _, sum := range sums {
			f.Encode("SDOT.lane", f.Reg(sum), ones, ones, 0)
		}
	}, same)
}

func smullLimit(f *asm.Func) {
	zero := f.Zero()
	limitLoop(f, 8, func(sums asm.Group, ones asm.Reg) {
		a, w := &pairOf{vectors: asm.Group{ones, ones}}, &pairOf{vectors: asm.Group{zero, ones}}
		var steps []*smullStep
		for i := range 4 * len(sums) {
			steps = append(steps, &smullStep{a: a, w: w, total: &sums[i%len(sums)]})
		}
		pipeline(f, steps)
	}, same)
}
