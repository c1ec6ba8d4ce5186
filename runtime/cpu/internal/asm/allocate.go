package asm

import (
	"fmt"
	"slices"
	"strings"
)

// allocate gives each variable a register, by a linear scan. Nothing is spilled: a kernel
// that does not fit is a mistake.
func (f *Func) allocate() error {
	variables := f.lifetimes()
	scalars, vectors := f.registers()
	free := map[bool][]string{false: scalars, true: vectors}
	release := func(v *variable) { free[v.vector] = slices.Insert(free[v.vector], 0, v.register) }
	for i, in := range f.code {
		// A result takes the register of an operand that ends here, which makes most copies vanish.
		for _, v := range variables {
			if v.last == i && v.first < i {
				release(v)
			}
		}
		for _, v := range variables {
			if v.first != i {
				continue
			}
			if len(free[v.vector]) == 0 {
				return fmt.Errorf("no register is left for instruction %d, %s", i, in.op)
			}
			v.register, free[v.vector] = free[v.vector][0], free[v.vector][1:]
			if v.last == i {
				release(v)
			}
		}
	}
	return nil
}

// lifetimes finds each variable's first and last use. One that a loop inherits lives
// to the end of the loop.
func (f *Func) lifetimes() (variables []*variable) {
	placed := map[Label]int{}
	for i, in := range f.code {
		if name, ok := strings.CutSuffix(in.op, ":"); ok {
			placed[Label(name)] = i
		}
		for _, operand := range in.operands {
			switch operand := operand.(type) {
			case Operand:
				for _, v := range operand.variables() {
					if !slices.Contains(variables, v) {
						v.first, variables = i, append(variables, v)
					}
					v.last = i
				}
			case Label:
				top, backward := placed[operand]
				for _, v := range variables {
					if backward && v.first < top && v.last > top {
						v.last = i
					}
				}
			}
		}
	}
	return variables
}
