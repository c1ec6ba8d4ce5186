package asm

import "strconv"

// The targets for x86-64. AVX512 needs the extensions F, BW and VL.
var (
	AVX2   = Target{"AVX2", 8, "amd64", func(f *Func) Machine { return x86{f, false} }}
	AVX512 = Target{"AVX512", 16, "amd64", func(f *Func) Machine { return x86{f, true} }}
)

type x86 struct {
	f    *Func
	wide bool // AVX-512
}

func either[T any](m x86, narrow, wide T) T {
	if m.wide {
		return wide
	}
	return narrow
}

func (m x86) prefix() string  { return either(m, "Y", "Z") }
func (x86) readsMemory() bool { return true }

func (m x86) registers() (scalars, vectors []string) {
	return []string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14"}, numbered("", either(m, 16, 32))
}

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, prefix+strconv.Itoa(i))
	}
	return names
}

func (m x86) alignedFrame() Reg {
	at := m.f.NewScalar()
	m.f.Emit("LEAQ", Mem{pseudo: "SP"}, at)
	m.RoundUp(at, m.f.Width())
	return at
}

func (m x86) finish() {
	m.f.Emit("VZEROUPPER")
	m.f.Emit("RET")
}

func (m x86) Move(dst Reg, src any)      { m.f.emitCopy("MOVQ", src, dst) }
func (m x86) Advance(dst Reg, by any)    { m.f.Emit("ADDQ", by, dst) }
func (m x86) Times(dst Reg, by any)      { m.f.Emit("IMULQ", by, dst) }
func (m x86) Prefetch(at Mem, cache int) { m.f.Emit("PREFETCHT"+strconv.Itoa(cache-1), at) }

func (m x86) RoundUp(dst Reg, to int) {
	m.Advance(dst, to-1)
	m.f.Emit("ANDQ", -to, dst)
}

func (m x86) CountDown(n Reg, by int, c Condition, to Label) {
	m.f.Emit("SUBQ", by, n)
	m.f.Emit("J"+string(c), to)
}

func (m x86) Unless(flag Mem, to Label) {
	m.f.Emit("CMPB", flag, 0)
	m.f.Emit("JEQ", to)
}

func (m x86) Constant(words ...uint32) Mem {
	return Mem{symbol: "constants<>", offset: m.f.constant(words), pseudo: "SB"}
}

func (m x86) Zero() Reg {
	v := m.f.NewVector()
	m.Binary(Xor, v, v, v)
	return v
}

func (m x86) Copy(dst Reg, src Operand)      { m.f.emitCopy("VMOVUPS", src, dst) }
func (m x86) Splat(at Mem) Reg               { return m.f.Op("VBROADCASTSS", at) }
func (m x86) Factor(at Mem) Reg              { return m.Splat(at) }
func (m x86) AddMultiple(sum, v, factor Reg) { m.Binary(MulAdd, sum, v, factor) }
func (m x86) Put(dst Mem, v Reg)             { m.f.Emit("VMOVUPS", v, dst) }
func (m x86) PutLane(dst Mem, v Reg)         { m.f.Emit("VMOVSS", v.As("X"), dst) }

func (m x86) ShiftBits(v Reg, bits int) Reg {
	if bits < 0 {
		return m.f.Op("VPSRLD", -bits, v)
	}
	return m.f.Op("VPSLLD", bits, v)
}

func (m x86) PutQuad(dst Mem, v Reg, i int) {
	if i == 0 {
		m.Put(dst, v.As("X"))
		return
	}
	m.f.Emit(either(m, "VEXTRACTF128", "VEXTRACTF32X4"), i, v, dst)
}

func (m x86) mnemonic(op Op) string {
	return map[Op]string{
		Add: "VADDPS", Sub: "VSUBPS", Mul: "VMULPS", Div: "VDIVPS", MulAdd: "VFMADD231PS",
		Min: "VMINPS", Max: "VMAXPS", MaxNumber: "VMAXPS", // each gives b if either is a NaN
		And: either(m, "VPAND", "VPANDD"), Or: either(m, "VPOR", "VPORD"), Xor: either(m, "VPXOR", "VPXORD"),
		AddInt: "VPADDD", SubInt: "VPSUBD", MulInt: "VPMULLD",
		ZipLow: "VUNPCKLPS", ZipHigh: "VUNPCKHPS", Sqrt: "VSQRTPS", ToInt: "VCVTPS2DQ", ToFloat: "VCVTDQ2PS",
	}[op]
}

func (m x86) Binary(op Op, dst, a Reg, b Operand) { m.f.Emit(m.mnemonic(op), b, a, dst) }
func (m x86) Unary(op Op, dst Reg, a Operand)     { m.f.Emit(m.mnemonic(op), a, dst) }

func (m x86) Swap(v Reg, distance int) Reg {
	const neighbours, halves = 0b10_11_00_01, 0b01_00_11_10 // of four things
	switch {
	case distance < 4:
		return m.f.Op("VPSHUFD", map[int]int{1: neighbours, 2: halves}[distance], v)
	case m.wide:
		return m.f.Op("VSHUFF32X4", map[int]int{4: neighbours, 8: halves}[distance], v, v)
	}
	return m.f.Op("VPERM2F128", 1, v, v)
}

func (m x86) KeepAtLeast(v, x Reg, floor Operand) Reg {
	const atLeast = 13
	if m.wide {
		m.f.Emit("VCMPPS", atLeast, floor, x, "K1")
		return m.f.Op("VMOVAPS.Z", v, "K1")
	}
	return m.f.Op("VANDPS", m.f.Op("VCMPPS", atLeast, floor, x), v)
}

// Narrow's packing stays within each 128 bits, so a permutation puts the words in order.
func (m x86) Narrow(a, b, c, d Reg) Reg {
	packed := m.f.Op("VPACKSSWB", m.f.Op("VPACKSSDW", d, c), m.f.Op("VPACKSSDW", b, a))
	order, quads := make([]uint32, m.f.Lanes()), m.f.Lanes()/4
	for i := range order {
		order[i] = uint32(i%quads*4 + i/quads)
	}
	return m.f.Op("VPERMD", packed, m.f.Reg(m.Constant(order...)))
}
