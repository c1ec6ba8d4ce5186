package train

import (
	"math/rand/v2"
	"slices"

	"github.com/jetcap/jetcap/decoder"
	"github.com/jetcap/jetcap/runtime/nn"
)

// The streams of random numbers. Each is seeded anew for every epoch or step, so
// a run that is resumed draws what an unbroken one would.
const (
	turnStream = iota << 61
	orderStream
	noiseStream
	dropoutStream
	rehearsalStream
)

func stream(seed, name uint64, count int) *rand.Rand {
	return rand.New(rand.NewPCG(seed, name+uint64(count)))
}

// batches draws and shuffles the samples of an epoch, cuts some short, and packs
// them.
func batches(samples []sample, c Config, seed uint64, epoch int) [][]sample {
	random, drawn := stream(seed, orderStream, epoch), draw(samples, c, seed, epoch)
	random.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	if c.TuneEncoder > 0 {
		drawn = slices.Concat(byPicture(drawn)...) // one pass of the encoder then serves them all
	}
	for i, s := range drawn {
		if random.Float64() < c.Cut {
			if cuts := s.Cuts(); len(cuts) > 0 {
				drawn[i].Sentence = prefix(s.Sentence, cuts[random.IntN(len(cuts))])
			}
		}
	}
	return pack(drawn, c)
}

// draw returns every caption, and the sentences whose turn it is. Those come
// after the captions in samples.
func draw(samples []sample, c Config, seed uint64, epoch int) []sample {
	first := slices.IndexFunc(samples, func(s sample) bool { return s.text })
	if first < 0 {
		return slices.Clone(samples)
	}
	drawn, sentences := slices.Clone(samples[:first]), samples[first:]
	queue, count := stream(seed, turnStream, 0).Perm(len(sentences)), c.textDrawn(epoch, len(sentences))
	for i := range count {
		drawn = append(drawn, sentences[queue[(epoch*count+i)%len(queue)]])
	}
	return drawn
}

// byPicture groups the samples that share an embedding, in order of appearance.
func byPicture(samples []sample) (groups [][]sample) {
	places := map[*float32]int{}
	for _, s := range samples {
		place, seen := places[&s.embedding[0]]
		if !seen {
			place, groups = len(groups), append(groups, nil)
			places[&s.embedding[0]] = place
		}
		groups[place] = append(groups[place], s)
	}
	return groups
}

// pack cuts samples into runs that each fit in a batch.
func pack(samples []sample, c Config) (all [][]sample) {
	network := c.decoder(0, 0)
	for len(samples) > 0 {
		n := 0
		for room := c.BatchTokens; n < len(samples); n++ {
			if room -= network.Tokens(len(samples[n].Words)); room < 0 {
				break
			}
		}
		all, samples = append(all, samples[:n]), samples[n:]
	}
	return all
}

// examples looks the words up and, unless noise is nil, adds it to the features.
func (r *run) examples(batch []sample, noise *rand.Rand) []nn.Example {
	examples := make([]nn.Example, len(batch))
	for i, s := range batch {
		e := nn.Example{Features: r.features(s, noise), Words: make([]decoder.Word, len(s.Words)), Tags: s.Tags}
		for j, word := range s.Words {
			e.Words[j] = r.model.Vocabulary.ID(word)
		}
		examples[i] = e
	}
	return examples
}
