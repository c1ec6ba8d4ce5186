package main

import (
	"slices"

	"github.com/jetcap/jetcap/runtime/cpu/internal/asm"
)

// limitLoop repeats a turn of a kernel's instructions on n accumulators, with bytes of
// ones for operands. It stores the total of the accumulators, once they are widened.
func limitLoop(f *asm.Func, n int, turn func(sums asm.Group, ones asm.Reg), widen func(*asm.Func, asm.Reg) asm.Reg) {
	turns := f.Word("turns", "int")
	total := f.Word("total", "*int32")
	sums, ones := f.Zeros(n), f.Reg(bytes(f, 1))
	f.Repeat(turns, func() { turn(sums, ones) })
	wide := asm.Each(n, func(i int) asm.Reg { return widen(f, f.Reg(sums[i])) })
	f.PutLane(total.At(0), f.Reg(f.Reduce(asm.AddInt, wide)[0]))
}

func same(_ *asm.Func, v asm.Reg) asm.Reg { return v }

func widenPairs(f *asm.Func, v asm.Reg) asm.Reg { return f.Op("VPMADDWD", words(f, 1, 1), v) }

// maddLimit never widens, so no kernel of the plain product could be as fast.
func maddLimit(f *asm.Func) {
	limitLoop(f, 8, func(sums asm.Group, ones asm.Reg) {
		for two := range slices.Chunk(slices.Concat(sums, sums), 2) {
			products := asm.Each(len(two), func(int) asm.Reg { return f.Op("VPMADDUBSW", ones, ones) })
			for i, sum := range two {
				f.Emit("VPADDW", products[i], sum, sum)
			}
		}
	}, widenPairs)
}

// In both of Winograd's loops, each product is (1 + 1) × (1 + 0), and counts
// two multiply-adds.
func winogradAVX2Limit(f *asm.Func) {
	zero := f.Zero()
	limitLoop(f, 8, func(sums asm.Group, ones asm.Reg) {
		for _, sum := range slices.Concat(sums, sums) {
			winogradStep(f, f.Reg(sum), [2]asm.Reg{ones, ones}, [2]asm.Reg{zero, ones})
		}
	}, widenPairs)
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
	limitLoop(f, 8, func(sums asm.Group, ones asm.Reg) {
		pairs := asm.Each(len(sums), func(int) asm.Reg { return f.Encode("SMULL", f.NewVector(), ones, ones) })
		for _, p := range pairs {
			f.Encode("SMLAL2", f.Reg(p), ones, ones)
		}
		for i, p := range pairs {
			f.Encode("SADALP", f.Reg(sums[i]), p)
		}
	}, same)
}

func winogradNEONLimit(f *asm.Func) {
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
