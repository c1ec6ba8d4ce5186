package asm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// write returns the assembly of one function for AVX2.
func write(t *testing.T, body func(*Func)) (string, error) {
	file, folder := NewFile(AVX2), t.TempDir()
	file.Func("test", body)
	if err := file.Write(folder); err != nil {
		return "", err
	}
	code, err := os.ReadFile(filepath.Join(folder, "avx2_gen_amd64.s"))
	return string(code), err
}

func TestAValueThatALoopInheritsKeepsItsRegister(t *testing.T) {
	var inherited, later Reg
	_, err := write(t, func(f *Func) {
		inherited = f.Zero()
		f.Repeat(3, func() {
			f.Repeat(3, func() { f.Op("VSQRTPS", inherited) })
			later = f.Zero()
		})
	})
	if err != nil || later.String() == inherited.String() {
		t.Errorf("the registers are %v and %v, with the error %v", inherited, later, err)
	}
}

func TestACopyIsLeftOutOnlyIfItsSourceEnds(t *testing.T) {
	for usedAgain, want := range map[bool]int{false: 0, true: 1} {
		code, err := write(t, func(f *Func) {
			source := f.Zeros(1)
			sum := f.MulAdd(f.Zeros(1), f.Zeros(1), source)
			if usedAgain {
				f.Do(Add, sum, source)
			}
		})
		if got := strings.Count(code, "VMOVUPS"); err != nil || got != want {
			t.Errorf("there are %d copies, want %d, with the error %v:\n%s", got, want, err, code)
		}
	}
}

func TestAKernelThatDoesNotFitIsRefused(t *testing.T) {
	for vectors, fits := range map[int]bool{16: true, 17: false} {
		_, err := write(t, func(f *Func) { f.Store(f.Word("dst", "*float32").At(0), f.Zeros(vectors)) })
		if fits != (err == nil) {
			t.Errorf("%d vectors gave the error %v", vectors, err)
		}
	}
}
