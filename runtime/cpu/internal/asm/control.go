package asm

import "fmt"

// Label is a place to jump to.
type Label string

// Condition compares signed integers.
type Condition string

// The conditions.
const (
	NotEqual Condition = "NE"
	AtLeast  Condition = "GE"
)

// NewLabel returns a label that is yet to be placed.
func (f *Func) NewLabel(name string) Label {
	f.labels++
	return Label(fmt.Sprint(name, f.labels))
}

// Place puts a label at the next instruction.
func (f *Func) Place(l Label) { f.Emit(string(l) + ":") }

// Scalar returns a new general register that holds a 64-bit operand or an immediate.
func (f *Func) Scalar(from any) Reg {
	r := f.NewScalar()
	f.Move(r, from)
	return r
}

// Bytes is [Func.Scalar] for a number of float32 values, which it turns into bytes.
func (f *Func) Bytes(values any) Reg {
	r := f.Scalar(values)
	f.Times(r, 4)
	return r
}

// Repeat runs body n times, and at least once.
func (f *Func) Repeat(n any, body func()) {
	left, top := f.Scalar(n), f.NewLabel("repeat")
	f.Emit("PCALIGN", 32)
	f.Place(top)
	body()
	f.CountDown(left, 1, NotEqual, top)
}

// While runs body as often as step goes into left, and leaves the remainder there.
func (f *Func) While(left Reg, step int, body func()) {
	top, test := f.NewLabel("loop"), f.NewLabel("test")
	f.Emit("JMP", test)
	f.Place(top)
	body()
	f.Place(test)
	f.CountDown(left, step, AtLeast, top)
	f.Advance(left, step)
}

// Unroll is how many vectors [Func.Sweep] takes at a time, so that their chains of work overlap.
const Unroll = 4

// Sweep runs body over n values, which make whole vectors: [Unroll] vectors at a time, and
// then one. It moves the pointers on.
func (f *Func) Sweep(n any, body func(vectors int), pointers ...Reg) {
	left := f.Scalar(n)
	for _, vectors := range []int{Unroll, 1} {
		f.While(left, vectors*f.Lanes(), func() {
			body(vectors)
			for _, p := range pointers {
				f.Advance(p, vectors*f.Width())
			}
		})
	}
}
