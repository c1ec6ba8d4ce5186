package narrate

import (
	"slices"
	"strings"
)

// These lists tell whether two captions say the same, so they are looser than the
// decoder's, which keep one caption from naming a thing twice: a desk is a table
// here, and not there.
var (
	// framing are nouns that introduce or place a thing, and are none themselves.
	framing = strings.Fields(`area background bunch close couple foreground front group image lot middle next
		number pair photo picture scene side top up view`)
	persons = strings.Fields(`baby batter boy bride chef child girl groom man passenger pedestrian person player
		rider skateboarder skier snowboarder soldier student surfer woman worker`)
	animals = strings.Fields(`animal bear bird cat cow dog elephant giraffe goat horse sheep zebra`)

	irregularPlurals = map[string]string{
		"children": "child", "knives": "knife", "leaves": "leaf", "men": "man", "mice": "mouse", "people": "person",
		"shelves": "shelf", "women": "woman", "crowd": "person", "family": "person", "skis": "ski",
	}
	synonyms = map[string]string{
		"aircraft": "airplane", "bathtub": "tub", "bicycle": "bike", "bookcase": "shelf", "bookshelf": "shelf",
		"cellphone": "phone", "countertop": "counter", "cupboard": "cabinet", "desk": "table", "doorway": "door",
		"fridge": "refrigerator", "gentleman": "man", "guy": "man", "hallway": "hall", "jet": "airplane",
		"jetliner": "airplane", "kid": "child", "kitten": "cat", "kitty": "cat", "lady": "woman", "laptop": "computer",
		"monitor": "computer", "motorbike": "motorcycle", "mug": "cup", "oven": "stove", "plane": "airplane",
		"puppy": "dog", "restroom": "bathroom", "road": "street", "sea": "ocean", "smartphone": "phone",
		"sofa": "couch", "someone": "person", "television": "tv", "toddler": "child",
	}
)

func isPerson(thing string) bool { return slices.Contains(persons, thing) }

// standardNoun returns the form that a noun shares with its plural and its
// synonyms. That need not be a word.
func standardNoun(word string) (thing string, plural bool) {
	thing = singular(word)
	plural = thing != word
	if synonym, ok := synonyms[thing]; ok {
		thing = synonym
	}
	return thing, plural
}

func singular(word string) string {
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	}
	switch one, irregular := irregularPlurals[word]; {
	case irregular:
		return one
	case endsIn("ss", "us", "is"):
		return word
	case endsIn("ches", "shes", "sses", "xes", "buses", "atoes"):
		return strings.TrimSuffix(word, "es")
	case endsIn("bies", "dies", "pies", "ries", "ties", "lies") && len(word) > len("ties"):
		return strings.TrimSuffix(word, "ies") + "y"
	}
	return strings.TrimSuffix(word, "s")
}
