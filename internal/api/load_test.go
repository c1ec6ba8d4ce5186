package api

import (
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module, root = "github.com/jetcap/jetcap/", "../.."

// publicPackages returns what another module can import, as built with the tag cuda.
func publicPackages(t *testing.T) (public []*types.Package) {
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./cmd/jetcap")
	list.Dir, list.Stderr = root, t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	compiled := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[path] = file
	}
	files := token.NewFileSet()
	config := types.Config{
		Importer:         importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) }),
		IgnoreFuncBodies: true,
		// The GPU's driver needs cgo, so it is missing. Any exported name that
		// depended on it would be listed with an invalid type.
		Error: func(error) {},
	}
	for _, source := range sources(t) {
		var syntax []*ast.File
		for _, name := range source.GoFiles {
			file, err := parser.ParseFile(files, filepath.Join(source.Dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			syntax = append(syntax, file)
		}
		pkg, _ := config.Check(module+strings.TrimPrefix(source.Dir, root+"/"), files, syntax, nil)
		public = append(public, pkg)
	}
	return public
}

// sources finds the packages that are neither internal nor commands.
func sources(t *testing.T) (found []*build.Package) {
	context := build.Default
	context.BuildTags = []string{"cuda"}
	err := filepath.WalkDir(root, func(dir string, entry os.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == root {
			return err
		}
		if name := entry.Name(); name == "internal" || name == "testdata" || name[0] == '.' {
			return filepath.SkipDir
		}
		if pkg, err := context.ImportDir(dir, 0); err == nil && !pkg.IsCommand() {
			found = append(found, pkg)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}
