package api

import (
	"fmt"
	"go/types"
	"strings"
	"testing"
)

func TestExportedNamesAreThosePromised(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	var found []string
	for _, pkg := range publicPackages(t) {
		l := lister{pkg: pkg}
		for _, name := range pkg.Scope().Names() {
			l.object(pkg.Scope().Lookup(name))
		}
		found = append(found, l.lines...)
	}
	for _, line := range found {
		if strings.Contains(line, "internal/") || strings.Contains(line, "invalid type") {
			t.Errorf("has a type that another module cannot name: %s", line)
		}
	}
	Check(t, "go.txt", found)
}

// lister writes a line for each exported name, field and method of a package.
type lister struct {
	pkg   *types.Package
	lines []string
}

func (l *lister) add(format string, args ...any) {
	l.lines = append(l.lines, strings.TrimSpace(strings.TrimPrefix(l.pkg.Path(), module)+": "+fmt.Sprintf(format, args...)))
}

func (l *lister) object(object types.Object) {
	if !object.Exported() {
		return
	}
	switch o := object.(type) {
	case *types.Const:
		l.add("%s const %s = %v", o.Name(), l.text(o.Type()), o.Val())
	case *types.TypeName:
		l.named(o)
	case *types.Func:
		l.add("%s %s", o.Name(), l.text(o.Type()))
	default:
		l.add("%s var %s", o.Name(), l.text(o.Type()))
	}
}

func (l *lister) named(o *types.TypeName) {
	switch under := o.Type().Underlying().(type) {
	case *types.Interface:
		l.add("%s %s", l.text(o.Type()), interfaceKind(under))
	case *types.Struct:
		l.add("%s struct", l.text(o.Type()))
		l.fields(o.Name(), under)
	default:
		l.add("%s type %s", l.text(o.Type()), l.text(under))
	}
	ofValue := types.NewMethodSet(o.Type())
	for _, set := range []*types.MethodSet{ofValue, types.NewMethodSet(types.NewPointer(o.Type()))} {
		for method := range set.Methods() {
			switch name := method.Obj().Name(); {
			case !method.Obj().Exported():
			case set == ofValue:
				l.add("%s.%s method %s", o.Name(), name, l.text(method.Type()))
			case ofValue.Lookup(l.pkg, name) == nil:
				l.add("%s.%s pointer method %s", o.Name(), name, l.text(method.Type()))
			}
		}
	}
}

// interfaceKind counts the methods of an interface that users can implement, so
// that a new one shows as the break that it is.
func interfaceKind(i *types.Interface) string {
	for method := range i.Methods() {
		if !method.Exported() {
			return "sealed interface"
		}
	}
	return fmt.Sprintf("interface of %d method(s)", i.NumMethods())
}

// fields gives the tags too, since they are the names in JSON and TOML.
func (l *lister) fields(owner string, s *types.Struct) {
	for i := range s.NumFields() {
		field := s.Field(i)
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch {
		case field.Exported() && field.Embedded():
			l.add("%s.%s embedded %s %s", owner, field.Name(), l.text(field.Type()), s.Tag(i))
		case field.Exported():
			l.add("%s.%s field %s %s", owner, field.Name(), l.text(field.Type()), s.Tag(i))
		case field.Embedded() && isStruct:
			l.fields(owner, inner)
		}
	}
}

// text leaves out the names of parameters and results, which are free to change.
func (l *lister) text(t types.Type) string {
	qualify := func(p *types.Package) string {
		if p.Path() == l.pkg.Path() {
			return ""
		}
		return strings.TrimPrefix(p.Path(), module)
	}
	f, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, qualify)
	}
	var generic []string
	for p := range f.TypeParams().TypeParams() {
		generic = append(generic, l.text(p)+" "+l.text(p.Constraint()))
	}
	params, results := l.list(f.Params()), l.list(f.Results())
	if last := len(params) - 1; f.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	head := "func" + enclose("[", generic, "]") + "(" + strings.Join(params, ", ") + ")"
	if len(results) == 1 {
		return head + " " + results[0]
	}
	return head + enclose(" (", results, ")")
}

func (l *lister) list(tuple *types.Tuple) (texts []string) {
	for v := range tuple.Variables() {
		texts = append(texts, l.text(v.Type()))
	}
	return texts
}

func enclose(before string, items []string, after string) string {
	if len(items) == 0 {
		return ""
	}
	return before + strings.Join(items, ", ") + after
}
