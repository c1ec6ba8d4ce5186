package asm

import (
	"fmt"
	"strconv"
)

// Operand is a [Reg] or a [Mem].
type Operand interface {
	fmt.Stringer
	variables() []*variable
}

// variable is a value that lives in one register from its first use to its last.
type variable struct {
	vector      bool
	first, last int    // instructions
	register    string // a name, or a vector's number
}

// Reg is a register that is yet to be chosen.
type Reg struct {
	*variable
	prefix string
}

// NewScalar returns a general register.
func (f *Func) NewScalar() Reg { return Reg{variable: &variable{}} }

// NewVector returns a vector register.
func (f *Func) NewVector() Reg { return Reg{&variable{vector: true}, f.prefix()} }

// As names another part of a vector register, as X does of Y.
func (r Reg) As(prefix string) Reg { return Reg{r.variable, prefix} }

func (r Reg) String() string { return r.prefix + r.register }

func (r Reg) variables() []*variable { return []*variable{r.variable} }

func (r Reg) number() uint32 {
	n, _ := strconv.Atoi(r.register) // a vector's is always a number
	return uint32(n)
}

// Mem is an address.
type Mem struct {
	symbol      string // an expression in the names of go_asm.h
	offset      int
	base, index Reg
	pseudo      string // FP, SP or SB, in place of base
}

// At returns the address so many bytes after r.
func (r Reg) At(offset int) Mem { return Mem{offset: offset, base: r} }

// Field returns the address of a field, named as in go_asm.h, of the struct at r.
func (r Reg) Field(format string, args ...any) Mem {
	return Mem{symbol: fmt.Sprintf(format, args...), base: r}
}

// Indexed returns the address that is the sum of two registers. The zero Reg adds nothing.
func (r Reg) Indexed(index Reg) Mem { return Mem{base: r, index: index} }

// Plus returns the address so many bytes after m.
func (m Mem) Plus(offset int) Mem {
	m.offset += offset
	return m
}

func (m Mem) String() string {
	switch {
	case m.pseudo != "" && m.symbol != "":
		return fmt.Sprintf("%s+%d(%s)", m.symbol, m.offset, m.pseudo)
	case m.pseudo != "":
		return fmt.Sprintf("%d(%s)", m.offset, m.pseudo)
	case m.index.variable != nil:
		return fmt.Sprintf("(%s)(%s*1)", m.base, m.index)
	case m.symbol != "":
		return fmt.Sprintf("(%s+%d)(%s)", m.symbol, m.offset, m.base)
	}
	return fmt.Sprintf("%d(%s)", m.offset, m.base)
}

func (m Mem) variables() (list []*variable) {
	for _, r := range []Reg{m.base, m.index} {
		if r.variable != nil {
			list = append(list, r.variable)
		}
	}
	return list
}

// arranged is a NEON register with the shape of its lanes, as in V3.S4.
type arranged struct {
	Reg
	shape string
}

func (a arranged) String() string { return a.Reg.String() + "." + a.shape }
