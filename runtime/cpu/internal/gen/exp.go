package main

import (
	"math"

	"github.com/jetcap/jetcap/runtime/cpu/internal/asm"
)

// powerOfTwo is the minimax polynomial for 2ˣ from −½ to ½, highest term first. Its
// relative error is 10⁻⁷.
var powerOfTwo = []float32{0.0013264727, 0.009671513, 0.055507336, 0.24022242, 0.693147, 1}

// split returns the fraction of a × b, from −½ to ½, and 2 to the power of the rest, which
// must be within ±126.
func split(f *asm.Func, a, b asm.Group) (fraction, power asm.Group) {
	// Adding 1.5 × 2²³ leaves an integer in the low bits, and 127 is an exponent's bias.
	rounder := f.Const(3<<22 + 127)
	rounded := f.MulAdd(a, b, rounder)
	for i := range rounded {
		whole, factor := f.Do(asm.Sub, rounder, rounded[i:i+1]), b[min(i, len(b)-1):][:1]
		fraction = append(fraction, f.MulAdd(a[i:i+1], factor, whole)...)
	}
	return fraction, f.Shift(rounded, 23)
}

// polynomial takes the coefficients highest first.
func polynomial(f *asm.Func, x asm.Group, coefficients []float32) asm.Group {
	p := f.Const(coefficients[0])
	for _, c := range coefficients[1:] {
		p = f.MulAdd(x, p, f.Const(c))
	}
	return p
}

func exp(f *asm.Func) {
	const floor = -64 // kernel.expFloor
	x, n := f.Floats("x")
	shift, by := f.Float("shift"), f.Float("scale")
	sum := f.Zeros(1)
	f.Sweep(n, func(k int) {
		var fractions, powers asm.Group
		for _, v := range f.Memory(x.At(0), k) {
			exponent := f.Do(asm.Mul, f.Do(asm.Sub, asm.Group{v}, shift), by)
			fraction, power := split(f, f.Do(asm.MaxNumber, exponent, f.Const(floor)), f.Const(math.Log2E))
			fractions = append(fractions, fraction...)
			powers = append(powers, f.KeepAtLeast(f.Reg(power[0]), f.Reg(exponent[0]), f.Const(floor)[0]))
		}
		results := f.Do(asm.Mul, polynomial(f, fractions, powerOfTwo), powers)
		f.Store(x.At(0), results)
		for len(results) > 1 {
			results = f.Do(asm.Add, results[:len(results)/2], results[len(results)/2:])
		}
		f.Accumulate(asm.Add, sum, results)
	}, x)
	f.Return(f.Reduce(asm.Add, sum))
}

// GELU(x) is x times a gate, σ(geluLinear x + geluCubic x³). Beyond geluEdge, the gate is
// within e⁻⁶⁶ of 0 or of 1.
const (
	geluLinear = 2 * math.Sqrt2 / math.SqrtPi
	geluCubic  = geluLinear * 0.044715
	geluEdge   = 9
)

func raised(f *asm.Func, x asm.Group) asm.Group { return f.Do(asm.Max, f.Const(-geluEdge), x) }

func clamped(f *asm.Func, x asm.Group) asm.Group {
	return f.Do(asm.Min, f.Const(geluEdge), raised(f, x))
}

// inverseGate returns one over the gate of x.
func inverseGate(f *asm.Func, x asm.Group) asm.Group {
	x = clamped(f, x)
	slope := polynomial(f, f.Do(asm.Mul, x, x), []float32{-geluCubic * math.Log2E, -geluLinear * math.Log2E})
	fraction, power := split(f, x, slope)
	return f.MulAdd(polynomial(f, fraction, powerOfTwo), power, f.Const(1))
}

func gelu(f *asm.Func) {
	dst, n := f.Floats("dst")
	x, _ := f.Floats("x")
	f.Sweep(n, func(k int) {
		values := f.Memory(x.At(0), k)
		inverse := inverseGate(f, values)
		f.Store(dst.At(0), f.Do(asm.Div, raised(f, values), inverse))
	}, dst, x)
}

// With the gate s and the slope u of its argument, GELU's slope is s (1 + x u (1 − s)).
func geluBackward(f *asm.Func) {
	grad, n := f.Floats("grad")
	x, _ := f.Floats("x")
	f.Sweep(n, func(k int) {
		gate := f.Do(asm.Div, f.Const(1), inverseGate(f, f.Memory(x.At(0), k)))
		values := clamped(f, f.Memory(x.At(0), k))
		u := polynomial(f, f.Do(asm.Mul, values, values), []float32{3 * geluCubic, geluLinear})
		slope := f.MulAdd(f.Do(asm.Mul, values, u), f.Do(asm.Sub, f.Const(1), gate), f.Const(1))
		f.Store(grad.At(0), f.Do(asm.Mul, f.Do(asm.Mul, slope, gate), f.Memory(grad.At(0), k)))
	}, grad, x)
}
