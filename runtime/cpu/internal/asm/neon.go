package asm

import "fmt"

// NEON is the target for arm64.
var NEON = Target{"NEON", 4, "arm64", func(f *Func) Machine { return &neon{f: f} }}

// opcodes has the vector instructions that Go's assembler lacks, and some of their
// neighbours. All but SDOT are in ARMv8.0. Lanes have 32 bits unless a comment says otherwise.
var opcodes = map[string]uint32{
	"FADD": 0x4e20d400, "FSUB": 0x4ea0d400, "FMUL": 0x6e20dc00, "FDIV": 0x6e20fc00, "FMLA": 0x4e20cc00,
	"FMIN": 0x4ea0f400, "FMAX": 0x4e20f400, "FMAXNM": 0x4e20c400, "FCMGE": 0x6e20e400, "FSQRT": 0x6ea1f800,
	"FCVTNS": 0x4e21a800, "SCVTF": 0x4e21d800,
	"AND": 0x4e201c00, "ORR": 0x4ea01c00, "EOR": 0x6e201c00,
	"MUL": 0x4ea09c00, "ADD": 0x4ea08400, "SUB": 0x6ea08400, "ADDP": 0x4ea0bc00,
	"ZIP1": 0x4e803800, "ZIP2": 0x4e807800,
	"ADD.bytes": 0x4e208400,
	"SMULL":     0x0e20c000, // products of the low 8 bytes, in 16 bits
	"SMLAL2":    0x4e208000, // adds those of the high 8
	"SADDLP":    0x4e602800, // sums of 16-bit neighbours
	"SADALP":    0x4e606800, // adds the same
	// These take one lane of their second operand for every lane of their first.
	"FMLA.lane": 0x4f801000,
	"SDOT.lane": 0x4f80e000, // adds four byte products
}

// Encode adds a NEON instruction that sets dst from one or two vectors. With ".lane", the
// last operand is a lane of the second vector.
func (f *Func) Encode(op string, dst Reg, operands ...any) Reg {
	word, ok := opcodes[op]
	if !ok {
		panic("there is no opcode for " + op)
	}
	encode := func() uint32 {
		word := word | dst.number() | operands[0].(Reg).number()<<5
		if len(operands) > 1 {
			word |= operands[1].(Reg).number() << 16
		}
		if len(operands) > 2 {
			lane := uint32(operands[2].(int))
			word |= lane&1<<21 | lane>>1<<11
		}
		return word
	}
	f.code = append(f.code, instruction{op: op, operands: append([]any{dst}, operands...), encode: encode})
	return dst
}

type neon struct {
	f         *Func
	constants Reg // their address, once it is needed
}

func (*neon) prefix() string    { return "V" }
func (*neon) readsMemory() bool { return false }

func (*neon) registers() (scalars, vectors []string) { return numbered("R", 18), numbered("", 32) }

// The stack pointer is aligned, and the return address is at it.
func (m *neon) alignedFrame() Reg {
	at := m.f.NewScalar()
	m.f.Emit("ADD", m.f.Width(), "RSP", at)
	return at
}

func (m *neon) finish() {
	if m.constants.variable != nil {
		first := instruction{op: "MOVD", operands: []any{"$constants<>(SB)", m.constants}}
		m.f.code = append([]instruction{first}, m.f.code...)
	}
	m.f.Emit("RET")
}

func (m *neon) Move(dst Reg, src any)      { m.f.emitCopy("MOVD", src, dst) }
func (m *neon) Advance(dst Reg, by any)    { m.f.Emit("ADD", by, dst) }
func (m *neon) Times(dst Reg, by any)      { m.f.Emit("MUL", m.f.Scalar(by), dst) }
func (m *neon) Prefetch(at Mem, cache int) { m.f.Emit("PRFM", at, fmt.Sprintf("PLDL%dKEEP", cache)) }

func (m *neon) RoundUp(dst Reg, to int) {
	m.Advance(dst, to-1)
	m.f.Emit("AND", -to, dst)
}

func (m *neon) CountDown(n Reg, by int, c Condition, to Label) {
	m.f.Emit("SUBS", by, n)
	m.f.Emit("B"+string(c), to)
}

func (m *neon) Unless(flag Mem, to Label) {
	value := m.f.NewScalar()
	m.f.Emit("MOVBU", flag, value)
	m.f.Emit("CBZ", value, to)
}

// Constant is loaded at each use, since a load, unlike a move, leaves the vector pipes free.
func (m *neon) Constant(words ...uint32) Mem {
	if m.constants.variable == nil {
		m.constants = m.f.NewScalar()
	}
	return m.constants.At(m.f.constant(words))
}

func (m *neon) Zero() Reg { return m.f.clone(m.Constant(0)) }

func (m *neon) Copy(dst Reg, src Operand) {
	if from, ok := src.(Reg); ok {
		m.f.emitCopy("VMOV", arranged{from, "B16"}, arranged{dst, "B16"})
		return
	}
	m.f.Emit("FMOVQ", src, dst.As("F"))
}

// Factor is a scalar load: one that fills every lane also takes a turn on a vector pipe.
func (m *neon) Factor(at Mem) Reg {
	v := m.f.NewVector()
	m.f.Emit("FMOVS", at, v.As("F"))
	return v
}

func (m *neon) Splat(at Mem) Reg {
	v := m.Factor(at)
	m.f.Emit("VDUP", arranged{v, "S[0]"}, arranged{v, "S4"})
	return v
}

func (m *neon) AddMultiple(sum, v, factor Reg) { m.f.Encode("FMLA.lane", sum, v, factor, 0) }
func (m *neon) Put(dst Mem, v Reg)             { m.f.Emit("FMOVQ", v.As("F"), dst) }
func (m *neon) PutLane(dst Mem, v Reg)         { m.f.Emit("FMOVS", v.As("F"), dst) }
func (m *neon) PutQuad(dst Mem, v Reg, _ int)  { m.Put(dst, v) }

var neonOps = map[Op]string{
	Add: "FADD", Sub: "FSUB", Mul: "FMUL", Div: "FDIV", MulAdd: "FMLA", Min: "FMIN", Max: "FMAX", MaxNumber: "FMAXNM",
	And: "AND", Or: "ORR", Xor: "EOR", MulInt: "MUL", AddInt: "ADD", SubInt: "SUB", ZipLow: "ZIP1", ZipHigh: "ZIP2",
	Sqrt: "FSQRT", ToInt: "FCVTNS", ToFloat: "SCVTF",
}

func (m *neon) Binary(op Op, dst, a Reg, b Operand) { m.f.Encode(neonOps[op], dst, a, m.f.Reg(b)) }
func (m *neon) Unary(op Op, dst Reg, a Operand)     { m.f.Encode(neonOps[op], dst, m.f.Reg(a)) }

// native adds an instruction that Go's assembler has, whose result is a new vector.
func (m *neon) native(op, shape string, operands ...any) Reg {
	dst := m.f.NewVector()
	operands = append(operands, dst)
	for i, operand := range operands {
		if r, ok := operand.(Reg); ok {
			operands[i] = arranged{r, shape}
		}
	}
	m.f.Emit(op, operands...)
	return dst
}

func (m *neon) ShiftBits(v Reg, bits int) Reg {
	if bits < 0 {
		return m.native("VUSHR", "S4", -bits, v)
	}
	return m.native("VSHL", "S4", bits, v)
}

func (m *neon) Swap(v Reg, distance int) Reg {
	if distance == 1 {
		return m.native("VREV64", "S4", v)
	}
	return m.native("VEXT", "B16", 8, v, v)
}

func (m *neon) KeepAtLeast(v, x Reg, floor Operand) Reg {
	mask := m.f.Encode("FCMGE", m.f.NewVector(), x, m.f.Reg(floor))
	return m.f.Encode("AND", m.f.NewVector(), v, mask)
}

// Narrow takes the low half of each lane, twice.
func (m *neon) Narrow(a, b, c, d Reg) Reg {
	return m.native("VUZP1", "B16", m.native("VUZP1", "H8", d, c), m.native("VUZP1", "H8", b, a))
}
