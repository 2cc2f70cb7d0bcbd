package message

import (
	"strings"

	"github.com/buger/jsonparser"
)

// slot is where a path's value is kept while a record is decoded. Slot 0 is never filled.
type slot int

type value struct {
	raw  []byte
	kind jsonparser.ValueType
}

func (v value) set() bool { return v.kind != jsonparser.NotExist && v.kind != jsonparser.Null }

// paths is a tree of every path that a profile names, so that one pass over a record finds them all.
type paths struct {
	root   node
	values []value
}

type node struct {
	key      string
	slot     slot
	children []*node
}

func (p *paths) add(path string) slot {
	if p.values == nil {
		p.values = make([]value, 1)
	}
	if path == "" {
		return 0
	}
	at := &p.root
	for key := range strings.SplitSeq(path, ".") {
		next := at.child([]byte(key))
		if next == nil {
			next = &node{key: key, slot: slot(len(p.values))}
			at.children = append(at.children, next)
			p.values = append(p.values, value{})
		}
		at = next
	}
	return at.slot
}

func (n *node) child(key []byte) *node {
	for _, child := range n.children {
		if child.key == string(key) {
			return child
		}
	}
	return nil
}

func (p *paths) fill(record []byte) error {
	clear(p.values)
	return p.walk(&p.root, record)
}

func (p *paths) walk(parent *node, object []byte) error {
	return jsonparser.ObjectEach(object, func(key, raw []byte, kind jsonparser.ValueType, _ int) error {
		child := parent.child(key)
		if child == nil {
			return nil
		}
		p.values[child.slot] = value{raw, kind}
		if kind == jsonparser.Object && len(child.children) > 0 {
			return p.walk(child, raw)
		}
		return nil
	})
}
