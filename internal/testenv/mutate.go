package testenv

import (
	"flag"
	"math/rand/v2"
	"slices"
)

// Mutations returns the samples, and then n copies of them with a few faults in
// each, the same every time. As a fuzz target's seeds, they make every go test a
// short run of fuzzing. Under -fuzz, which makes better ones, there are no copies.
func Mutations(n int, samples ...[]byte) [][]byte {
	if fuzz := flag.Lookup("test.fuzz"); fuzz != nil && fuzz.Value.String() != "" {
		return samples
	}
	random, all := rand.New(rand.NewPCG(1, 1)), slices.Clone(samples)
	for i := range n {
		data := slices.Clone(samples[i%len(samples)])
		for range 1 + random.IntN(3) {
			data = mutate(random, data, samples[random.IntN(len(samples))])
		}
		all = append(all, data)
	}
	return all
}

// awkward has what lengths, numbers and quoting are apt to go wrong on.
var awkward = []string{"\x00", "\xff\xff\xff\x7f", "\x00\x00\x80\x7f", "0", "-", "99999999999", "e38", "null", `"`, ",", "\n", "(", "{"}

func mutate(random *rand.Rand, data, other []byte) []byte {
	span := func(b []byte) (from, to int) {
		from = random.IntN(len(b) + 1)
		return from, min(from+1+random.IntN(8), len(b))
	}
	from, to := span(data)
	switch word := awkward[random.IntN(len(awkward))]; random.IntN(6) {
	case 0:
		if from < to {
			data[from] ^= 1 << random.IntN(8)
		}
	case 1:
		copy(data[from:], word)
	case 2:
		data = slices.Insert(data, from, []byte(word)...)
	case 3:
		data = slices.Delete(data, from, to)
	case 4:
		start, end := span(other)
		data = slices.Replace(data, from, to, other[start:end]...)
	default:
		data = data[:from]
	}
	return data
}
