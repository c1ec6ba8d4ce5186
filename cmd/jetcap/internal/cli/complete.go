package cli

import (
	"embed"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/pflag"
)

//go:embed shells
var shells embed.FS

// Shells are those that [Script] knows.
var Shells = []string{"bash", "zsh", "fish"}

// Script returns the script that teaches a shell to complete command lines. It
// names no flag: it runs the program with __complete and the words so far, and
// reads what [Completion.Print] prints.
func Script(shell string) (script []byte, ok bool) {
	script, err := shells.ReadFile("shells/jetcap." + shell)
	return script, err == nil
}

// A Choice is a word that may come next.
type Choice struct{ Word, Meaning string }

// A Completion is what may stand where the cursor is. Within --flag=value, it is
// for the part after the sign. The shell picks those that fit what is typed.
type Completion struct {
	Value
	Choices []Choice
}

// Complete returns what the last of a command's words may be. It leaves the
// value's List for the caller to add.
func Complete(cmd Command, words []string) Completion {
	var waiting *pflag.Flag // for its value
	before, last, ended := words[:len(words)-1], words[len(words)-1], false
	for _, word := range before {
		switch f := lookup(cmd.Flags, word); {
		case waiting != nil || ended:
			waiting = nil
		case word == "--":
			ended = true
		case f != nil && !IsSwitch(f):
			waiting = f
		}
	}
	name, _, joined := strings.Cut(last, "=")
	switch f := lookup(cmd.Flags, name); {
	case waiting != nil:
		return completionOf(ValueOf(waiting))
	case ended || !strings.HasPrefix(last, "-"):
		return completionOf(cmd.Operand)
	case !joined:
		return Completion{Choices: flagChoices(cmd.Flags)}
	case f == nil:
		return Completion{}
	case IsSwitch(f):
		return completionOf(Value{Words: []string{"true", "false"}})
	default:
		return completionOf(ValueOf(f))
	}
}

// lookup returns the flag that a word is, with no value attached, or nil.
func lookup(flags *pflag.FlagSet, word string) *pflag.Flag {
	if name, ok := strings.CutPrefix(word, "--"); ok {
		return flags.Lookup(name)
	}
	if len(word) == 2 && word[0] == '-' {
		return flags.ShorthandLookup(word[1:])
	}
	return nil
}

func completionOf(v Value) Completion {
	c := Completion{Value: v}
	for _, word := range v.Words {
		c.Choices = append(c.Choices, Choice{Word: word})
	}
	return c
}

func flagChoices(flags *pflag.FlagSet) (choices []Choice) {
	for _, f := range All(flags) {
		_, usage := pflag.UnquoteUsage(f)
		choices = append(choices, Choice{"--" + f.Name, usage})
	}
	return append(choices, Choice{"--help", "list the flags"})
}

// Print writes a line that says files, folders or none, and then each choice's
// word, a tab and its meaning.
func (c Completion) Print(w io.Writer) error {
	text := map[Kind]string{Text: "none", File: "files", MaybeFile: "files", Folder: "folders"}[c.Kind] + "\n"
	for _, choice := range c.Choices {
		if !strings.ContainsFunc(choice.Word, unicode.IsControl) {
			text += fmt.Sprintf("%s\t%s\n", choice.Word, strings.Join(strings.FieldsFunc(choice.Meaning, unicode.IsControl), " "))
		}
	}
	_, err := io.WriteString(w, text)
	return err
}
