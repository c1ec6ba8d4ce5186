package main

import "github.com/jetcap/jetcap/runtime/cpu/internal/asm"

func dot(f *asm.Func) {
	a, n := f.Floats("a")
	b, _ := f.Floats("b")
	f.Return(innerProduct(f, a, b, n))
}

// innerProduct returns that of n values at a and at b, and moves both past them.
func innerProduct(f *asm.Func, a, b asm.Reg, n asm.Mem) asm.Group {
	sums := f.Zeros(asm.Unroll)
	f.Sweep(n, func(k int) { f.AccumulateProducts(sums, f.Memory(a.At(0), k), f.Memory(b.At(0), k)) }, a, b)
	return f.Reduce(asm.Add, sums)
}

func addScaled(f *asm.Func) {
	dst, n := f.Floats("dst")
	x, _ := f.Floats("x")
	axpy(f, dst, x, n, f.Float("scale"))
}

// axpy adds a multiple of n values at x to those at dst, and moves both past them.
func axpy(f *asm.Func, dst, x asm.Reg, n asm.Mem, by asm.Group) {
	f.Sweep(n, func(k int) { f.Store(dst.At(0), f.MulAdd(by, f.Memory(x.At(0), k), f.Memory(dst.At(0), k))) }, dst, x)
}

func multiply(f *asm.Func) {
	dst, n := f.Floats("dst")
	x, _ := f.Floats("x")
	f.Sweep(n, func(k int) { f.Store(dst.At(0), f.Do(asm.Mul, f.Memory(dst.At(0), k), f.Memory(x.At(0), k))) }, dst, x)
}

func scale(f *asm.Func) {
	x, n := f.Floats("x")
	by := f.Float("scale")
	f.Sweep(n, func(k int) { f.Store(x.At(0), f.Do(asm.Mul, by, f.Memory(x.At(0), k))) }, x)
}

func peak(f *asm.Func) {
	x, n := f.Floats("x")
	peaks := f.Fill(asm.Unroll, f.Memory(x.At(0), 1))
	f.Sweep(n, func(k int) { f.Accumulate(asm.Max, peaks, f.Memory(x.At(0), k)) }, x)
	f.Return(f.Reduce(asm.Max, peaks))
}

// normalize takes the variance about the mean, in a second pass, because a few tokens have
// values hundreds of times the rest.
func normalize(f *asm.Func) {
	dst, n := f.Floats("dst")
	x, _ := f.Floats("x")
	gain, _ := f.Floats("gain")
	bias, _ := f.Floats("bias")
	count, eps := f.Float("count"), f.Float("eps")
	average := func(accumulate func(sums, values asm.Group)) asm.Group {
		at, sums := f.Scalar(x), f.Zeros(asm.Unroll)
		f.Sweep(n, func(k int) { accumulate(sums, f.Memory(at.At(0), k)) }, at)
		return f.Do(asm.Div, f.Reduce(asm.Add, sums), count)
	}
	mean := average(func(sums, values asm.Group) { f.Accumulate(asm.Add, sums, values) })
	variance := average(func(sums, values asm.Group) {
		deviations := f.Do(asm.Sub, mean, values)
		f.AccumulateProducts(sums, deviations, deviations)
	})
	inverse := f.Do(asm.Div, f.Const(1), f.Map(asm.Sqrt, f.Do(asm.Add, variance, eps)))
	f.Sweep(n, func(k int) {
		unit := f.Do(asm.Mul, f.Do(asm.Sub, f.Memory(x.At(0), k), mean), inverse)
		f.Store(dst.At(0), f.MulAdd(unit, f.Memory(gain.At(0), k), f.Memory(bias.At(0), k)))
	}, dst, x, gain, bias)
}

// adam waits for memory and for the divider, so it takes one vector at a time.
func adam(f *asm.Func) {
	w, n := f.Floats("w")
	g, _ := f.Floats("g")
	m, _ := f.Floats("m")
	v, _ := f.Floats("v")
	step := f.Word("step", "*AdamStep")
	field := func(name string) asm.Group { return asm.Group{f.Splat(step.Field("AdamStep_%s", name))} }
	beta1, gain1, beta2, gain2 := field("Beta1"), field("Gain1"), field("Beta2"), field("Gain2")
	keep, rate, eps := field("Keep"), field("Rate"), field("Eps")
	at := func(p asm.Reg) asm.Group { return f.Memory(p.At(0), 1) }
	f.While(f.Scalar(n), f.Lanes(), func() {
		gradient := f.Load(at(g))
		mean := f.MulAdd(gain1, gradient, f.Do(asm.Mul, beta1, at(m)))
		variance := f.MulAdd(gain2, f.Do(asm.Mul, gradient, gradient), f.Do(asm.Mul, beta2, at(v)))
		f.Store(m.At(0), mean)
		f.Store(v.At(0), variance)
		change := f.Do(asm.Div, f.Do(asm.Mul, rate, mean), f.Do(asm.Add, f.Map(asm.Sqrt, variance), eps))
		f.Store(w.At(0), f.Do(asm.Sub, f.Do(asm.Mul, keep, at(w)), change))
		for _, p := range []asm.Reg{w, g, m, v} {
			f.Advance(p, f.Width())
		}
	})
}

// transpose interleaves four rows twice, which turns each square of 4×4 in them.
func transpose(f *asm.Func) {
	dst, dstStride := f.Word("dst", "*float32"), f.Bytes(f.Word("dstStride", "int"))
	src, srcStride := f.Word("src", "*float32"), f.Bytes(f.Word("srcStride", "int"))
	f.While(f.Word("n", "int"), f.Lanes(), func() {
		row, g := f.Scalar(src), make(asm.Group, 4)
		for i := range g {
			g[i] = f.Reg(row.At(0))
			f.Advance(row, srcStride)
		}
		for range 2 {
			low, high := f.Do(asm.ZipLow, g[:2], g[2:]), f.Do(asm.ZipHigh, g[:2], g[2:])
			g = asm.Group{low[0], high[0], low[1], high[1]}
		}
		for column := range f.Lanes() {
			f.PutQuad(dst.At(0), f.Reg(g[column%4]), column/4)
			f.Advance(dst, dstStride)
		}
		f.Advance(src, f.Width())
	})
}

// dropout hashes each place as device.DropoutDraw does.
func dropout(f *asm.Func) {
	const golden = 0x9e3779b1
	dst, n := f.Floats("dst")
	x, _ := f.Floats("x")
	mask := f.Word("mask", "*Mask")
	field := func(name string) asm.Group { return asm.Group{f.Splat(mask.Field("Mask_%s", name))} }
	word := func(w uint32) asm.Group { return asm.Group{f.Constant(w)} }
	lanes := make([]uint32, f.Lanes())
	for i := range lanes {
		lanes[i] = uint32(i)
	}
	places := f.Do(asm.AddInt, field("Place"), asm.Group{f.Constant(lanes...)})
	counter, least, by := f.Do(asm.AddInt, f.Do(asm.MulInt, places, word(golden)), field("Seed")), field("Least"), field("Scale")
	f.Sweep(n, func(k int) {
		var h asm.Group
		for range k {
			h = append(h, f.Fill(1, counter)...)
			f.Binary(asm.AddInt, f.Reg(counter[0]), f.Reg(counter[0]), f.Constant(golden*uint32(f.Lanes())))
		}
		h = f.Do(asm.MulInt, f.Do(asm.Xor, h, f.Shift(h, -16)), word(0x85ebca6b))
		h = f.Do(asm.MulInt, f.Do(asm.Xor, h, f.Shift(h, -13)), word(0xc2b2ae35))
		draws := f.Map(asm.ToFloat, f.Shift(h, -8))
		factors := asm.Each(k, func(i int) asm.Reg { return f.KeepAtLeast(f.Reg(by[0]), f.Reg(draws[i]), least[0]) })
		f.Store(dst.At(0), f.Do(asm.Mul, factors, f.Memory(x.At(0), k)))
	}, dst, x)
}
