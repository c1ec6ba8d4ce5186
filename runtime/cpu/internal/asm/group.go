package asm

import "math"

// Group is some vectors that take each step together. A group of one stands for as many
// equal vectors as its partner has.
type Group []Operand

func (g Group) at(i int) Operand { return g[min(i, len(g)-1)] }

// Const returns a vector in memory that repeats some values.
func (f *Func) Const(values ...float32) Group {
	var words []uint32
	for _, v := range values {
		words = append(words, math.Float32bits(v))
	}
	return Group{f.Constant(words...)}
}

// Memory returns n vectors in memory, one after another.
func (f *Func) Memory(at Mem, n int) Group {
	return Each(n, func(i int) Operand { return at.Plus(i * f.Width()) })
}

// Each makes a group of n vectors.
func Each[T Operand](n int, vector func(i int) T) Group {
	g := make(Group, n)
	for i := range g {
		g[i] = vector(i)
	}
	return g
}

// Reg returns a vector in a register, which it loads if need be.
func (f *Func) Reg(v Operand) Reg {
	if r, ok := v.(Reg); ok {
		return r
	}
	return f.clone(v)
}

func (f *Func) clone(v Operand) Reg {
	r := f.NewVector()
	f.Copy(r, v)
	return r
}

// Load brings a group into registers.
func (f *Func) Load(g Group) Group { return Each(len(g), func(i int) Reg { return f.Reg(g[i]) }) }

// Fill returns n new registers, each a copy of a group of one.
func (f *Func) Fill(n int, g Group) Group { return Each(n, func(int) Reg { return f.clone(g[0]) }) }

// Zeros returns n new registers of zeros.
func (f *Func) Zeros(n int) Group { return Each(n, func(int) Reg { return f.Zero() }) }

// Store writes a group's vectors one after another.
func (f *Func) Store(at Mem, g Group) {
	for i, v := range g {
		f.Put(at.Plus(i*f.Width()), f.Reg(v))
	}
}

// operands prepares two groups for n instructions, so that a constant is loaded once.
func (f *Func) operands(a, b Group) (_, _ Group, n int) {
	if len(a) == 1 {
		a = f.Load(a)
	}
	if len(b) == 1 && !f.readsMemory() {
		b = f.Load(b)
	}
	return a, b, max(len(a), len(b))
}

// Do returns op(a, b) in new registers.
func (f *Func) Do(op Op, a, b Group) Group {
	a, b, n := f.operands(a, b)
	return Each(n, func(i int) Reg {
		dst := f.NewVector()
		f.Binary(op, dst, f.Reg(a.at(i)), b.at(i))
		return dst
	})
}

// Map returns op(a) in new registers.
func (f *Func) Map(op Op, a Group) Group {
	return Each(len(a), func(i int) Reg {
		dst := f.NewVector()
		f.Unary(op, dst, a[i])
		return dst
	})
}

// Accumulate sets each of the first totals to op(v, total), for the vector v in its place in g.
func (f *Func) Accumulate(op Op, totals, g Group) {
	for i, v := range g {
		f.Binary(op, f.Reg(totals[i]), f.Reg(v), totals[i])
	}
}

// AccumulateProducts adds a × b to the first totals.
func (f *Func) AccumulateProducts(totals, a, b Group) {
	a, b, n := f.operands(a, b)
	for i := range n {
		f.Binary(MulAdd, f.Reg(totals[i]), f.Reg(a.at(i)), b.at(i))
	}
}

// MulAdd returns a × b + c, rounded once, in new registers.
func (f *Func) MulAdd(a, b, c Group) Group {
	a, b, n := f.operands(a, b)
	return Each(max(n, len(c)), func(i int) Reg {
		dst := f.clone(c.at(i))
		f.Binary(MulAdd, dst, f.Reg(a.at(i)), b.at(i))
		return dst
	})
}

// Shift is [Machine.ShiftBits] for a group.
func (f *Func) Shift(g Group, bits int) Group {
	return Each(len(g), func(i int) Reg { return f.ShiftBits(f.Reg(g[i]), bits) })
}

// Reduce folds all the lanes of a group, whose size is a power of two, into every lane of one vector.
func (f *Func) Reduce(op Op, g Group) Group {
	for len(g) > 1 {
		g = f.Do(op, g[:len(g)/2], g[len(g)/2:])
	}
	for distance := f.Lanes() / 2; distance > 0; distance /= 2 {
		g = f.Do(op, g, Group{f.Swap(f.Reg(g[0]), distance)})
	}
	return g
}
