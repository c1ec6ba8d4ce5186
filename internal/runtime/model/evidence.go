package model

import "fmt"

// Evidence reads the grounding table as a logistic regression for each word: a
// word's bias, divided by Strength and added to its Prior, is the log-odds that a
// person's caption of the picture mentions it.
type Evidence struct {
	Strength float32 `json:"strength"`
	// Prior stops short of any words that fine-tuning has added.
	Prior []float32 `json:"prior"`
}

// unlearnt is the evidence for a word that has no prior. It is mildly in the
// word's favour, which leaves the choice to the decoder.
const unlearnt = -1.3

// read turns each word's bias into its evidence.
func (e *Evidence) read(bias []float32) {
	for w := range bias {
		if w < len(e.Prior) {
			bias[w] = bias[w]/e.Strength + e.Prior[w]
		} else {
			bias[w] = unlearnt
		}
	}
}

func (e *Evidence) check(m *Model) error {
	if !m.Decoder.Grounded || !(e.Strength > 0) || len(e.Prior) > m.Decoder.Words {
		return fmt.Errorf("its evidence, of strength %g for %d words, does not suit its grounding table: train or fetch it again", e.Strength, len(e.Prior))
	}
	return nil
}
