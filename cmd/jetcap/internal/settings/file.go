package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/jetcap/jetcap/internal/textfile"
)

const maxFile = 1 << 20 // bytes

func readText(path string) ([]byte, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	text, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if len(text) > maxFile {
		return nil, fmt.Errorf("%s: over the limit of %d MiB", path, maxFile>>20)
	}
	return bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")), err // as copied from a web page
}

// fileReader walks TOML's syntax tree, since a decoded map has no line numbers.
type fileReader struct {
	*Sources
	known  schema
	parser unstable.Parser
	table  []string

	line, offset int // of the latest key
}

func (s *Sources) readFile(known schema, text []byte) error {
	r := fileReader{Sources: s, known: known, line: 1}
	for r.parser.Reset(text); r.parser.NextExpression(); {
		if err := r.expression(r.parser.Expression()); err != nil {
			return fmt.Errorf("%s: %w", r.origin(), err)
		}
	}
	if bad, ok := errors.AsType[*unstable.ParserError](r.parser.Error()); ok {
		return r.malformed(bad)
	}
	return r.parser.Error()
}

func (r *fileReader) origin() string { return fmt.Sprintf("%s:%d", r.File, r.line) }

func (r *fileReader) advance(to unstable.Range) {
	if at := int(to.Offset); at > r.offset {
		r.line, r.offset = r.line+bytes.Count(r.parser.Data()[r.offset:at], []byte("\n")), at
	}
}

// path returns the parts of a node's dotted key, after those of its parent.
func (r *fileReader) path(parent []string, node *unstable.Node) []string {
	path := append([]string(nil), parent...)
	for parts := node.Key(); parts.Next(); {
		r.advance(parts.Node().Raw)
		path = append(path, canonical(string(parts.Node().Data)))
	}
	return path
}

func (r *fileReader) expression(node *unstable.Node) error {
	if node.Kind == unstable.KeyValue {
		return r.keyValue(r.table, node)
	}
	r.table = r.path(nil, node)
	if node.Kind == unstable.ArrayTable {
		return errors.New("a table's name goes in single brackets, as in [live]")
	}
	return r.known.checkTable(strings.Join(r.table, "."))
}

func (r *fileReader) keyValue(parent []string, node *unstable.Node) error {
	path, value := r.path(parent, node), node.Value()
	if value.Kind == unstable.InlineTable {
		err := r.known.checkTable(strings.Join(path, "."))
		for pairs := value.Children(); err == nil && pairs.Next(); {
			err = r.keyValue(path, pairs.Node())
		}
		return err
	}
	s := Setting{Origin: r.origin(), place: topLevel, array: value.Kind == unstable.Array}
	if len(path) > 1 && r.known.checkTable(path[0]) == nil {
		s.Table, s.place, path = path[0], ownTable, path[1:]
	}
	s.Name = strings.Join(path, ".")
	s.secret = r.known.secrets[s.Name]
	if err := r.known.checkKey(s.Table, s.Name); err != nil {
		return err
	}
	return r.add(s, value)
}

func (r *fileReader) add(s Setting, value *unstable.Node) error {
	for _, other := range r.Settings {
		if other.place == s.place && other.Table == s.Table && other.Name == s.Name {
			return fmt.Errorf("%s is set already, at %s: keep one", s.Name, other.Origin)
		}
	}
	if !s.array {
		s.Values = []string{string(value.Data)}
	}
	for items := value.Children(); items.Next(); {
		item := items.Node()
		if item.Kind == unstable.Array || item.Kind == unstable.InlineTable {
			return fmt.Errorf("the list for %s may hold only text, as in ['one', 'two']", s.Name)
		}
		s.Values = append(s.Values, string(item.Data))
	}
	r.Settings = append(r.Settings, s)
	return nil
}

// maybeSecret matches a line of which not one character is to be repeated.
var maybeSecret = regexp.MustCompile(`(?i)token|pass|@|://`)

func (r *fileReader) malformed(bad *unstable.ParserError) error {
	text := r.parser.Data()
	if len(bad.Highlight) > 0 {
		r.advance(r.parser.Range(bad.Highlight))
	} else {
		r.advance(unstable.Range{Offset: uint32(len(bytes.TrimSpace(text)))})
	}
	line, _, _ := bytes.Cut(text[bytes.LastIndexByte(text[:r.offset], '\n')+1:], []byte("\n"))
	cause := " (" + bad.Message + ")"
	if maybeSecret.Match(line) {
		cause = ""
	}
	return fmt.Errorf("%s: this is not TOML%s: put text in straight quotes and leave the rest bare, as in min-gap = '5s' and speak = true", r.origin(), cause)
}
