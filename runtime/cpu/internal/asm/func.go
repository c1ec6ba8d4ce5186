// Package asm writes Go assembly from Go. It allocates registers, and offers the same
// vector operations on AVX2, AVX-512 and NEON, so that most kernels are written once.
package asm

import (
	"fmt"
	"slices"
	"strings"
)

// Func is a function that is being written. Its parameters are declared by reading them,
// in their order.
type Func struct {
	Machine

	file       *File
	name       string
	parameters []string
	result     string
	arguments  int // bytes
	frame      int // bytes
	code       []instruction
	labels     int
}

type instruction struct {
	op       string
	operands []any
	encode   func() uint32 // if not nil, Go's assembler lacks the instruction
	copies   bool          // so it is left out if both operands are the same
}

// Emit adds an instruction, with its operands in Go's order. An int is an immediate.
func (f *Func) Emit(op string, operands ...any) {
	f.code = append(f.code, instruction{op: op, operands: operands})
}

// Op adds an instruction whose result is a new vector.
func (f *Func) Op(op string, operands ...any) Reg {
	dst := f.NewVector()
	f.Emit(op, append(operands, dst)...)
	return dst
}

func (f *Func) emitCopy(op string, operands ...any) {
	f.Emit(op, operands...)
	f.code[len(f.code)-1].copies = true
}

// argument takes the next place of a size in the arguments.
func (f *Func) argument(name string, size int) Mem {
	f.arguments = (f.arguments + size - 1) / size * size
	at := Mem{symbol: name, offset: f.arguments, pseudo: "FP"}
	f.arguments += size
	return at
}

// Word declares a parameter that is an int or a pointer, and loads it.
func (f *Func) Word(name, goType string) Reg {
	f.parameters = append(f.parameters, name+" "+goType)
	return f.Scalar(f.argument(name, 8))
}

// Float declares a float32 parameter, and returns it in every lane.
func (f *Func) Float(name string) Group {
	f.parameters = append(f.parameters, name+" float32")
	return Group{f.Splat(f.argument(name, 4))}
}

// Floats declares a []float32 parameter, and loads its address.
func (f *Func) Floats(name string) (base Reg, length Mem) {
	f.parameters = append(f.parameters, name+" []float32")
	base, length = f.Scalar(f.argument(name+"_base", 8)), f.argument(name+"_len", 8)
	f.argument(name+"_cap", 8)
	return base, length
}

// Return makes the first lane of v the function's result.
func (f *Func) Return(v Group) {
	f.result, f.arguments = " float32", (f.arguments+7)/8*8
	f.PutLane(f.argument("ret", 4), f.Reg(v[0]))
}

// Stack returns the address of some vectors of aligned memory. A function may call it once.
func (f *Func) Stack(vectors int) Reg {
	f.frame = (vectors + 1) * f.Width()
	return f.alignedFrame()
}

// Lanes returns the float32 values in a vector.
func (f *Func) Lanes() int { return f.file.target.Lanes }

// Width returns the bytes in a vector.
func (f *Func) Width() int { return 4 * f.Lanes() }

func (f *Func) declaration() string {
	return fmt.Sprintf("func %s(%s)%s\n", f.name, strings.Join(f.parameters, ", "), f.result)
}

func (f *Func) assembly() string {
	var text strings.Builder
	fmt.Fprintf(&text, "TEXT ·%s(SB), NOSPLIT, $%d-%d\n", f.name, f.frame, f.arguments)
	for _, in := range f.code {
		var operands []string
		for _, operand := range in.operands {
			if n, ok := operand.(int); ok {
				operand = fmt.Sprint("$", n)
			}
			operands = append(operands, fmt.Sprint(operand))
		}
		line := strings.TrimSpace(in.op + " " + strings.Join(operands, ", "))
		switch {
		case in.copies && len(slices.Compact(operands)) == 1:
		case in.encode != nil:
			fmt.Fprintf(&text, "\tWORD $0x%08x // %s\n", in.encode(), line)
		case strings.HasSuffix(line, ":"):
			fmt.Fprintf(&text, "\n%s\n", line)
		default:
			fmt.Fprintf(&text, "\t%s\n", line)
		}
	}
	return text.String()
}
