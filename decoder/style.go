package decoder

import "slices"

var (
	// mutual words need a subject of more than one, as in "next to each other".
	mutual = []string{"each", "together"}
	// onceOnly words are no content, but grate as much: "on it in it".
	onceOnly = []string{"it", "next"}
	// qualifiers may stand right before a synonym: "a laptop computer" is one thing.
	qualifiers = []string{"laptop", "jet", "kitty", "puppy"}
	// severals make "a" plural, as collectives can.
	severals = []string{"few", "dozen", "hundred"}
	// numberless nouns are the same for one and for many.
	numberless = []string{"sheep", "fish", "deer", "moose", "bison", "aircraft", "series", "species"}
)

// subject is what is known of the thing that a caption opens with.
type subject struct {
	named  bool // a noun has come
	plural bool
	closed bool // the caption has gone on to something else
}

// after returns what is known once a word has been added.
func (s subject) after(text string, z Tag) subject {
	switch {
	case s.closed:
	case plurals.Has(z) || slices.Contains(collectives, text) || s.named && conjunctions.Has(z):
		s.named, s.plural = true, true
	case nouns.Has(z):
		s.named = true
	case s.named && text != "of" && (verbs | prepositions).Has(z):
		s.closed = true
	}
	return s
}

// number is what the determiner of an unfinished noun phrase asks of its last noun.
type number int8

const (
	eitherNumber number = iota
	singularNumber
	pluralNumber
)

// after returns what is asked once a word has been added.
func (n number) after(previous Tag, text string, z Tag) number {
	switch {
	case slices.Contains(collectives, text) || slices.Contains(severals, text):
		return eitherNumber
	case n != eitherNumber && (nouns | adjectives | numerals).Has(z): // "a two story house"
		return n
	case adjectives.Has(previous) && conjunctions.Has(z): // "a black and white cat"
		return n
	case text == "a" || text == "an" || text == "one":
		return singularNumber
	case numerals.Has(z) && text != "1":
		return pluralNumber
	}
	return eitherNumber
}

// suits reports whether a noun phrase may end on a word.
func (n number) suits(text string, z Tag) bool {
	return n == eitherNumber || !nouns.Has(z) || slices.Contains(numberless, text) || plurals.Has(z) == (n == pluralNumber)
}

// ban lists the words that may not fill an open slot after a caption, for the
// sake of style.
func (s *search) ban(banned []Word, at int32) []Word {
	banned = append(banned, s.template.required...)
	if !s.nodes[at].subject.plural {
		banned = append(banned, s.vocab.mutual...)
	}
	for n := range s.words(at) {
		// A word that can be content counts under any tag, since a reader may take it so.
		text := s.vocab.Text(n.said)
		if contentTags.Has(n.Tag) || s.vocab.lexicon[n.said]&contentTags != 0 || slices.Contains(onceOnly, text) {
			banned = s.vocab.appendForms(banned, n.said)
		}
		if n != &s.nodes[at] || !slices.Contains(qualifiers, text) {
			banned = append(banned, s.vocab.synonyms[n.said]...)
		}
	}
	return s.withGuesses(banned)
}

// isClumsy reports whether a caption's newest word breaks a rule of style that
// banning words cannot express.
func (s *search) isClumsy(n *node) bool {
	parent := &s.nodes[n.parent]
	switch {
	case !nouns.Has(n.Tag) && !parent.number.suits(s.vocab.Text(parent.said), parent.Tag): // "a women", "two toilet"
		return true
	case s.vocab.Text(n.said) == "'s" && s.vocab.Text(parent.said) == "it": // a common slip for "its"
		return true
	case s.vocab.Text(n.said) == "its" && parent.subject.plural: // "two dogs with a toy in its mouth"
		return true
	case n.Word == End:
		return s.namesNothing(n.parent) || adjectives.Has(parent.Tag) && parent.number == singularNumber // "with a yellow"
	case !articleFits(s.vocab.Text(parent.said), s.vocab.Text(n.said)):
		return true
	case parent.said != parent.Word && nouns.Has(parent.Tag) && nouns.Has(n.Tag): // "a person hat"
		return true
	case !s.vocab.people.persons[n.said]:
		return false
	}
	for ; adjectives.Has(parent.Tag); parent = &s.nodes[parent.parent] {
		if !parent.fixed && (slices.Contains(s.vocab.people.slights, parent.said) || s.Neutral && slices.Contains(s.vocab.people.ages, parent.said)) {
			return true
		}
	}
	return false
}

// namesNothing reports whether a caption has nouns, but only such as "photo" and
// "piece" that promise another.
func (s *search) namesNothing(at int32) bool {
	framed := false
	for n := range s.words(at) {
		if nouns.Has(n.Tag) {
			if n.fixed || !slices.Contains(frames, s.vocab.Text(n.said)) {
				return false
			}
			framed = true
		}
	}
	return framed
}
