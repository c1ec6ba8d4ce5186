package asm

// Machine is the instructions that every target has in some form. Where an operand is any,
// it is a register, an int, or a string such as "$Block__size".
type Machine interface {
	// Move sets a general register, from memory too.
	Move(dst Reg, src any)
	// Advance adds to a general register.
	Advance(dst Reg, by any)
	// Times multiplies a general register.
	Times(dst Reg, by any)
	// RoundUp raises a general register to a multiple of a power of two.
	RoundUp(dst Reg, to int)
	// CountDown subtracts from a general register, and jumps if the result so compares with zero.
	CountDown(n Reg, by int, c Condition, to Label)
	// Unless jumps if a bool is false.
	Unless(flag Mem, to Label)
	// Prefetch asks the first or the second cache for a line.
	Prefetch(at Mem, cache int)

	// Constant returns a vector in memory that repeats some words.
	Constant(words ...uint32) Mem
	// Zero returns a vector of zeros.
	Zero() Reg
	// Copy sets a vector from another, or from memory.
	Copy(dst Reg, src Operand)
	// Splat loads 32 bits into every lane.
	Splat(Mem) Reg
	// Factor loads a float32 for AddMultiple, in whichever way is the cheapest.
	Factor(Mem) Reg
	// AddMultiple adds v times a factor to sum.
	AddMultiple(sum, v, factor Reg)
	// Put stores a vector.
	Put(dst Mem, v Reg)
	// PutLane stores a vector's first lane.
	PutLane(dst Mem, v Reg)
	// PutQuad stores a vector's i-th four lanes.
	PutQuad(dst Mem, v Reg, i int)

	// Binary sets dst to op(a, b), and Unary to op(a).
	Binary(op Op, dst, a Reg, b Operand)
	Unary(op Op, dst Reg, a Operand)
	// ShiftBits shifts each 32-bit lane left, or right by a negative number, and brings in zeros.
	ShiftBits(v Reg, bits int) Reg
	// Swap exchanges lanes that are a power of two apart.
	Swap(v Reg, distance int) Reg
	// KeepAtLeast returns v, with zeros wherever x is not at least floor.
	KeepAtLeast(v, x Reg, floor Operand) Reg
	// Narrow packs four vectors of integers, which fit in int8, into one.
	Narrow(a, b, c, d Reg) Reg

	alignedFrame() Reg
	readsMemory() bool // in a vector instruction's operand
	prefix() string    // of a vector register's name
	registers() (scalars, vectors []string)
	finish()
}

// Op works lane by lane, on float32 unless it says otherwise.
type Op int

// The operations of two operands, a and b.
const (
	Add Op = iota
	Sub
	Mul
	Div
	Min       // keeps a NaN in b
	Max       // likewise
	MaxNumber // ignores a NaN in a
	MulAdd    // adds a × b to the destination
	And
	Or
	Xor
	AddInt
	SubInt
	MulInt
	ZipLow  // interleaves the low halves of each four lanes
	ZipHigh // and the high halves
)

// The operations of one.
const (
	Sqrt    Op = ZipHigh + 1 + iota
	ToInt      // the nearest, with ties to even
	ToFloat    // from int32
)
