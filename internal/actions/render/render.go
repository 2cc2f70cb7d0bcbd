// Package render fills in users' templates, so that each value stays text in the place where it lands.
package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/template"
	"text/template/parse"
)

// MaxBytes is the longest result.
const MaxBytes = 64 << 10

// Data is a JSON object, whose keys only the template knows.
type Data map[string]any

// DataOf gives a value as its JSON has it. Whole numbers are integers, so that a template can compare them.
func DataOf(value any) (Data, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var object map[string]any
	if err := decoder.Decode(&object); err != nil {
		return nil, err
	}
	simplify(object)
	return object, nil
}

func simplify(value any) any {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		fraction, _ := value.Float64() // one out of range is infinite
		return fraction
	case []any:
		for i := range value {
			value[i] = simplify(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = simplify(value[key])
			if value[key] == nil {
				delete(value, key) // a template can look into what is absent, but not into null
			}
		}
	}
	return value
}

// Template is a Go template whose every value is escaped for one Place.
type Template struct {
	parsed *template.Template
	place  Place
}

// The names of the functions that are put at the end of each pipeline.
const (
	asText = "shelfd_text"
	asJSON = "shelfd_json"
)

// Parse reads a template. Its name begins its errors.
func Parse(name, text string, place Place) (*Template, error) {
	parsed, err := template.New(name).Funcs(template.FuncMap{
		asText: func(value any) string { return place.Escape(textOf(value)) },
		asJSON: jsonOf,
	}).Parse(text)
	if err != nil {
		return nil, plainly(err)
	}
	if len(parsed.Templates()) > 1 {
		return nil, errNested
	}
	walk := escaper{json: place == JSON}
	if err := walk.list(parsed.Root); err != nil {
		return nil, err
	}
	return &Template{parsed, place}, nil
}

var (
	errNested  = errors.New("define, block and template cannot be used")
	errCounted = errors.New("range takes a list, such as .items")
	errTooLong = fmt.Errorf("the result is longer than %d bytes", MaxBytes)
	errNotJSON = errors.New("the result is not JSON")
)

func plainly(err error) error { return errors.New(strings.TrimPrefix(err.Error(), "template: ")) }

// Fill gives the text for some data. What the data lacks is empty.
func (t *Template) Fill(data Data) (string, error) {
	var out bounded
	if err := t.parsed.Execute(&out, data); err != nil {
		return "", plainly(err)
	}
	if t.place == JSON && !json.Valid(out.text) {
		return "", errNotJSON
	}
	return string(out.text), nil
}

type bounded struct{ text []byte }

func (b *bounded) Write(more []byte) (int, error) {
	if len(b.text)+len(more) > MaxBytes {
		return 0, errTooLong
	}
	b.text = append(b.text, more...)
	return len(more), nil
}

// escaper adds the escaping to a parsed template, as html/template does.
type escaper struct {
	json bool
	// quoted says that the text so far has left a JSON string open.
	quoted bool
}

func (e *escaper) list(list *parse.ListNode) error {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		if err := e.node(node); err != nil {
			return err
		}
	}
	return nil
}

func (e *escaper) node(node parse.Node) error {
	switch node := node.(type) {
	case *parse.TextNode:
		e.followQuotes(node.Text)
	case *parse.ActionNode:
		e.escape(node.Pipe)
	case *parse.IfNode:
		return e.branches(node.BranchNode)
	case *parse.WithNode:
		return e.branches(node.BranchNode)
	case *parse.RangeNode:
		if node.Pipe.Cmds[0].Args[0].Type() == parse.NodeNumber {
			return errCounted
		}
		return e.branches(node.BranchNode)
	case *parse.TemplateNode:
		return errNested
	}
	return nil
}

func (e *escaper) branches(branch parse.BranchNode) error {
	before := e.quoted
	for _, list := range []*parse.ListNode{branch.List, branch.ElseList} {
		if err := e.list(list); err != nil {
			return err
		}
		if e.json && e.quoted != before {
			return errors.New("a quotation mark inside if, with or range has its partner outside")
		}
	}
	return nil
}

func (e *escaper) followQuotes(text []byte) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			e.quoted = !e.quoted
		}
	}
}

func (e *escaper) escape(pipe *parse.PipeNode) {
	if len(pipe.Decl) > 0 {
		return // an assignment prints nothing
	}
	function := asText
	if e.json && !e.quoted {
		function = asJSON
	}
	pipe.Cmds = append(pipe.Cmds, &parse.CommandNode{
		NodeType: parse.NodeCommand, Pos: pipe.Pos, Args: []parse.Node{parse.NewIdentifier(function).SetPos(pipe.Pos)},
	})
}
