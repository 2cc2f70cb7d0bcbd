package auth

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"shelfd/internal/fault"
	"shelfd/web"
)

const (
	maxNameLength = 64
	maxShelves    = 200
	maxShelfBytes = 200
)

// Grant is a name and what it may do.
type Grant struct {
	Name    string   `json:"name"`
	Role    web.Role `json:"role"`
	Shelves []string `json:"shelves,omitempty" doc:"The shelves that a display sees. None means all"`
}

func (g Grant) checked() (Grant, error) {
	g.Name = strings.TrimSpace(g.Name)
	// A name ends up in a path, where browsers resolve "." and "..".
	onlyDots := strings.Trim(g.Name, ".") == ""
	badShelf := func(id string) bool { return id == "" || len(id) > maxShelfBytes }
	switch {
	case onlyDots || utf8.RuneCountInString(g.Name) > maxNameLength || strings.ContainsFunc(g.Name, unicode.IsControl):
		return g, invalid("name", "bad_name", "the name will not do").
			WithFix("use 1 to %d ordinary characters", maxNameLength)
	case g.Role <= web.RolePublic && g.Role != web.RoleTill:
		return g, invalid("role", "bad_role", "the role is missing").
			WithFix("choose administrator, staff or display")
	case g.Role != web.RoleDisplay && len(g.Shelves) > 0:
		return g, invalid("shelves", "bad_shelves", "only a display can be confined to shelves").
			WithFix("leave them out")
	case len(g.Shelves) > maxShelves || slices.ContainsFunc(g.Shelves, badShelf):
		return g, invalid("shelves", "bad_shelves", "the shelves will not do").
			WithFix("list up to %d shelf ids, or none for all", maxShelves)
	}
	return g, nil
}

func (g Grant) checkedForPerson() (Grant, error) {
	if g.Role == web.RoleTill {
		return g, invalid("role", "bad_role", "only a token can have the till role").
			WithFix("choose administrator, staff or display")
	}
	return g.checked()
}

// folded makes names match whatever their case or width, as phone keyboards change both.
func folded(name string) string {
	return cases.Fold().String(norm.NFKC.String(strings.TrimSpace(name)))
}

func invalid(field, code, message string) *fault.Error {
	return fault.New(fault.Unusable, code, "%s", message).WithField(field)
}
