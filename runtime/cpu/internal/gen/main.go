// Gen writes the assembly of the packages kernel and limit. Run it with go generate.
//
// Each function here writes the kernel of the same name, whose meaning is that of its
// portable twin in package kernel.
package main

//go:generate go run .

import (
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/jetcap/jetcap/runtime/cpu/internal/asm"
)

type kernel struct {
	name string
	body func(*asm.Func)
}

// shared is the element-wise kernels, which are written once for all targets.
var shared = []kernel{
	{"dot", dot}, {"addScaled", addScaled}, {"multiply", multiply}, {"scale", scale}, {"peak", peak},
	{"normalize", normalize}, {"adam", adam}, {"dropout", dropout},
	{"transpose", transpose}, {"copyRows", copyRows}, {"dots", dots}, {"combine", combine}, {"spread", spread},
	{"exp", exp}, {"gelu", gelu}, {"geluBackward", geluBackward},
	{"rotate", rotate}, {"quantize", quantize},
}

// Tiles are as large as the registers allow, but 4 and 7 divide the encoder's 196 tokens.
var targets = []struct {
	asm.Target
	own, limits []kernel
}{
	{
		asm.AVX2,
		[]kernel{
			{"floatTile", floatTile(6, 2)},
			{"int16Tile", int16Tile(4, 2, multiplyPairs)}, {"magnitude", magnitude}, {"pair", pair},
			{"int8Tile", winogradTile(4)}, {"int8Row", winogradTile(1)},
			{"surveyBlocks", surveyBlocks}, {"preparePanel", preparePanel},
		},
		[]kernel{{"madd", maddLimit}, {"winograd", winogradAVX2Limit}},
	},
	{
		asm.AVX512,
		[]kernel{
			{"floatTile", floatTile(7, 2)},
			{"int16Tile", int16Tile(7, 2, dotPairs)}, {"magnitude", magnitude}, {"pair", pair},
			{"int8Tile", vnniTile},
		},
		[]kernel{{"vnni", vnniLimit}},
	},
	{
		asm.NEON,
		[]kernel{
			{"floatTile", floatTile(4, 4)},
			{"smullTile", smullTile}, {"sdotTile", sdotTile(4)}, {"sdotRow", sdotTile(1)},
		},
		[]kernel{{"smull", smullLimit}, {"winograd", winogradNEONLimit}, {"sdot", sdotLimit}},
	},
}

func main() {
	for _, t := range targets {
		kernels := newFile(t.Target, slices.Concat(t.own, shared))
		kernels.Go = vectorConstructor(t.Target)
		if err := errors.Join(kernels.Write("../kernel"), newFile(t.Target, t.limits).Write("../limit")); err != nil {
			log.Fatal(err)
		}
	}
}

func newFile(target asm.Target, kernels []kernel) *asm.File {
	file := asm.NewFile(target)
	for _, k := range kernels {
		file.Func(k.name, k.body)
	}
	return file
}

// vectorConstructor returns a Go function that puts the shared kernels in a kernel.vector.
func vectorConstructor(t asm.Target) string {
	source := fmt.Sprintf("\nfunc vector%s(narrower *vector) vector {\n\tv := vector{lanes: %d, narrower: narrower}\n", t.Name, t.Lanes)
	for _, k := range shared {
		source += fmt.Sprintf("\tv.%s = %[1]s%s\n", k.name, t.Name)
	}
	return source + "\treturn v\n}\n"
}
