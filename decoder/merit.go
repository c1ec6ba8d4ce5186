package decoder

import (
	"math"
	"slices"
)

// taste is how a search trades a caption's probability against its length and
// the evidence for its words. The units are those of log-probability.
type taste struct {
	// Each of a caption's first enough words gains word, and any more the usual.
	word   float64
	enough int32
	// A noun gains noun × (its chance of being true − doubt), so one that is less
	// likely than doubt loses. An adjective or a verb has the weight modifier.
	noun, modifier, doubt float64
}

// usualTaste pays a word about what a likely one costs, so that length is free
// and an optional slot is filled only when the evidence is for it.
var usualTaste = taste{word: 0.8, noun: 6, modifier: 4, doubt: 0.7}

// Chance turns a word's evidence into the chance that the word is true of the
// picture. Evidence is about one person's caption, and a word counts as true if
// any of five has it.
func Chance(evidence float32) float64 {
	const fivePeople = 2.2
	return 1 / (1 + math.Exp(-float64(evidence)-fivePeople))
}

// reward is what a caption gains by growing. Adjectives are the cheapest padding,
// so no taste pays more for them than the usual.
func (s *search) reward(n *node) float64 {
	t := s.template.taste
	if n.at.length > t.enough || adjectives.Has(n.Tag) || adjectives.Has(s.nodes[n.parent].Tag) && conjunctions.Has(n.Tag) {
		return usualTaste.word
	}
	return t.word
}

// support is what the evidence for a caption's newest word adds to its merit.
func (s *search) support(n *node) float64 {
	if s.Evidence == nil || !contentTags.Has(n.Tag) {
		return 0
	}
	t, parent := s.template.taste, &s.nodes[n.parent]
	margin := Chance(n.evidence) - t.doubt
	switch {
	case adjectives.Has(n.Tag) && parent.subject.closed: // the red of a bus is no evidence for "a red road"
		return t.modifier * min(margin, 0)
	case !nouns.Has(n.Tag):
		return t.modifier * margin
	case n.at.length == 2 && slices.Contains(depictions, s.vocab.Text(n.said)), // "a picture of" says nothing
		t.word > usualTaste.word && goesWithoutSaying(s.vocab.Text(n.said)):
		return t.noun * -t.doubt
	case s.namesAnotherPerson(n): // the evidence for "skier" may be the "man" before
		return t.noun * min(margin, 0)
	}
	return t.noun * margin
}

// features of a face are in any picture of one.
var features = []string{"face", "head", "eye", "eyes", "ear", "ears", "nose"}

// goesWithoutSaying reports whether a noun can be true and yet add nothing. A
// taste that pays for length would pad with those, as in "a cat laying on the eyes".
func goesWithoutSaying(noun string) bool {
	return slices.Contains(depictions, noun) || slices.Contains(features, noun)
}

func (s *search) namesAnotherPerson(n *node) bool {
	if persons := s.vocab.people.persons; persons[n.said] {
		for earlier := range s.words(n.parent) {
			if persons[earlier.said] {
				return true
			}
		}
	}
	return false
}
