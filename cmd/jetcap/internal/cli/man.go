package cli

import (
	_ "embed"
	"fmt"
	"io"
	"strings"
	"text/template"
	"time"
	"unicode"

	"github.com/spf13/pflag"
)

//go:embed jetcap.1.tmpl
var manPage string

// WriteMan writes the man page of the commands, in roff.
func WriteMan(w io.Writer, commands []Command, date time.Time) error {
	page, err := template.New("man").Funcs(template.FuncMap{"roff": roff, "flags": All, "entry": manEntry}).Parse(manPage)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Commands": commands, "Date": date.UTC().Format(time.DateOnly)})
}

// manEntry is a flag's heading and its help.
func manEntry(f *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(f)
	heading := `\fB` + roff("--"+f.Name) + `\fR`
	if f.Shorthand != "" {
		heading = `\fB` + roff("-"+f.Shorthand) + `\fR, ` + heading
	}
	if !IsSwitch(f) {
		heading += ` \fI` + roff(value) + `\fR`
	}
	switch f.DefValue {
	case "", "0", "false", "[]":
	default:
		usage += " (default " + f.DefValue + ")"
	}
	return heading + "\n" + roff(strings.ToUpper(usage[:1])+usage[1:]+".")
}

var roffEscapes = map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '"': `\(dq`, '`': `\(ga`, '~': `\(ti`, '^': `\(ha`}

// roff makes text come out as it is written, in lines that suit a linter.
func roff(text string) string {
	const width = 72
	var lines []string
	for word := range strings.FieldsSeq(text) {
		var escaped strings.Builder
		for _, r := range word {
			switch {
			case roffEscapes[r] != "":
				escaped.WriteString(roffEscapes[r])
			case r > unicode.MaxASCII:
				fmt.Fprintf(&escaped, `\[u%04X]`, r)
			default:
				escaped.WriteRune(r)
			}
		}
		switch n := len(lines) - 1; {
		case n >= 0 && len(lines[n])+escaped.Len() < width:
			lines[n] += " " + escaped.String()
		case word[0] == '.': // which would start a request
			lines = append(lines, `\&`+escaped.String())
		default:
			lines = append(lines, escaped.String())
		}
	}
	return strings.Join(lines, "\n")
}
