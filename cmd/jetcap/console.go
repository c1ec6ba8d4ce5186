package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"

	"github.com/jetcap/jetcap/camera"
)

// console is where a command talks: results on stdout, all else on stderr.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	terminal       bool     // stderr is one
	secrets        []string // pairs of an argument with a password, and the same without

	mu    sync.Mutex
	meter *meter // of the stage under way
}

func newConsole() *console {
	return &console{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, terminal: term.IsTerminal(int(os.Stderr.Fd()))}
}

// hide keeps the password or token in an argument out of any message that
// repeats it, as it is or quoted.
func (c *console) hide(arg string) {
	safe := camera.Redact(arg)
	switch flag, value, ok := strings.Cut(arg, "="); {
	case !ok || !strings.HasPrefix(flag, "-"):
	case strings.HasSuffix(flag, "-token") || strings.HasSuffix(flag, "-password"):
		safe = flag + "=***"
	default:
		arg, safe = value, camera.Redact(value)
	}
	if safe != arg {
		c.secrets = append(c.secrets, arg, safe, strconv.Quote(arg), strconv.Quote(safe))
	}
}

// redact takes what was hidden out of a message.
func (c *console) redact(message string) string {
	return strings.NewReplacer(c.secrets...).Replace(message)
}

// logf prints a message on a line of its own.
func (c *console) logf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.meter.clear()
	fmt.Fprintln(c.stderr, "jetcap:", printable(c.redact(fmt.Sprintf(format, args...))))
}

// printable keeps a file's name from breaking a line or steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// printJSON prints a result as one line.
func (c *console) printJSON(v any) error {
	encoder := json.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

func megabytes(n int64) string { return fmt.Sprintf("%.1f MB", float64(n)/1e6) }
