package main

import (
	"math"
	"slices"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/cpu/internal/asm"
)

// rotate does its rounds of butterflies in the order of quant.Rotate, to get the same bits.
func rotate(f *asm.Func) {
	dst, n := f.Floats("dst")
	x, _ := f.Floats("x")
	// Within a vector, each lane takes its partner, plus or minus itself.
	var signs []asm.Group
	for gap := 1; gap < f.Lanes(); gap *= 2 {
		signs = append(signs, f.Load(f.Const(slices.Concat(slices.Repeat([]float32{1}, gap), slices.Repeat([]float32{-1}, gap))...)))
	}
	f.While(f.Scalar(n), quant.Turn, func() {
		g := f.Load(f.Memory(x.At(0), quant.Turn/f.Lanes()))
		for round, sign := range signs {
			for i, v := range g {
				g[i] = f.MulAdd(g[i:i+1], sign, asm.Group{f.Swap(f.Reg(v), 1<<round)})[0]
			}
		}
		for gap := 1; gap < len(g); gap *= 2 {
			for i := range g {
				if a, b := g[i:i+1], g[i|gap:][:1]; i&gap == 0 {
					a[0], b[0] = f.Do(asm.Add, a, b)[0], f.Do(asm.Sub, a, b)[0]
				}
			}
		}
		f.Store(dst.At(0), f.Do(asm.Mul, g, f.Const(float32(1/math.Sqrt(quant.Turn)))))
		f.Advance(x, 4*quant.Turn)
		f.Advance(dst, 4*quant.Turn)
	})
}

func magnitudes(f *asm.Func, g asm.Group) asm.Group {
	return f.Do(asm.And, asm.Group{f.Constant(math.MaxInt32)}, g)
}

// quantize finds every block's scale first, so that the divisions overlap. Until its block
// is rounded, Offset holds the scale's inverse.
func quantize(f *asm.Func) {
	x, n := f.Floats("x")
	dst, stride := f.Word("dst", "*Block"), f.Word("stride", "int")
	limit := f.Float("limit")
	f.Times(stride, "$Block__size")
	eachBlock := func(body func(values asm.Group, block asm.Reg)) {
		from, to := f.Scalar(x), f.Scalar(dst)
		f.While(f.Scalar(n), quant.Block, func() {
			body(f.Memory(from.At(0), quant.Block/f.Lanes()), to)
			f.Advance(from, 4*quant.Block)
			f.Advance(to, stride)
		})
	}
	eachBlock(func(values asm.Group, block asm.Reg) {
		peaks := f.Fill(4, f.Const(quant.MinPeak))
		for four := range slices.Chunk(values, 4) {
			f.Accumulate(asm.MaxNumber, peaks, magnitudes(f, four))
		}
		peak := f.Reduce(asm.Max, peaks)
		f.PutLane(block.Field("Block_Offset"), f.Reg(f.Do(asm.Div, limit, peak)[0]))
		f.PutLane(block.Field("Block_Scale"), f.Reg(f.Do(asm.Div, peak, limit)[0]))
	})
	eachBlock(func(values asm.Group, block asm.Reg) {
		inverse, sums := asm.Group{f.Splat(block.Field("Block_Offset"))}, f.Zeros(4)
		for i := 0; i < len(values); i += 4 {
			g := f.Map(asm.ToInt, f.Do(asm.Mul, inverse, values[i:i+4]))
			f.Accumulate(asm.AddInt, sums, g)
			f.Put(block.At(i*f.Lanes()), f.Narrow(f.Reg(g[0]), f.Reg(g[1]), f.Reg(g[2]), f.Reg(g[3])))
		}
		offset := f.Do(asm.SubInt, f.Zeros(1), f.Shift(f.Reduce(asm.AddInt, sums), 7))
		f.PutLane(block.Field("Block_Offset"), f.Reg(offset[0]))
	})
}

func magnitude(f *asm.Func) {
	x, stride := f.Word("x", "*float32"), f.Bytes(f.Word("stride", "int"))
	rows, cols := f.Word("rows", "int"), f.Word("cols", "int")
	peaks := f.Zeros(asm.Unroll)
	f.Repeat(rows, func() {
		at := f.Scalar(x)
		f.Sweep(cols, func(k int) { f.Accumulate(asm.MaxNumber, peaks, magnitudes(f, f.Memory(at.At(0), k))) }, at)
		f.Advance(x, stride)
	})
	f.Return(f.Reduce(asm.Max, peaks))
}

func pair(f *asm.Func) {
	p := f.Word("p", "*Pairing")
	dst, low, high := f.Scalar(p.Field("Pairing_Dst")), f.Scalar(p.Field("Pairing_Low")), f.Scalar(p.Field("Pairing_High"))
	dstStride, stride := f.Bytes(p.Field("Pairing_DstStride")), f.Bytes(p.Field("Pairing_Stride"))
	by := asm.Group{f.Splat(p.Field("Pairing_Scale"))}
	f.Repeat(p.Field("Pairing_Rows"), func() {
		to, a, b := f.Scalar(dst), f.Scalar(low), f.Scalar(high)
		f.Sweep(p.Field("Pairing_Cols"), func(k int) {
			rounded := func(at asm.Reg) asm.Group { return f.Map(asm.ToInt, f.Do(asm.Mul, by, f.Memory(at.At(0), k))) }
			lows := f.Do(asm.And, rounded(a), asm.Group{f.Constant(math.MaxUint16)})
			f.Store(to.At(0), f.Do(asm.Or, lows, f.Shift(rounded(b), 16)))
		}, to, a, b)
		f.Advance(dst, dstStride)
		f.Advance(low, stride)
		f.Advance(high, stride)
	})
}
