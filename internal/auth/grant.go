package auth

import (
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"shelfd/internal/httpapi"
	"shelfd/web"
)

const (
	maxNameLength = 64
	maxShelves    = 200
	maxShelfBytes = 200
)

// Grant is a name and what it may do.
type Grant struct {
	Name string   `json:"name"`
	Role web.Role `json:"role"`
	// Shelves confines a display. None means every shelf.
	Shelves []string `json:"shelves,omitempty"`
}

func (g Grant) checked() (Grant, error) {
	g.Name = strings.TrimSpace(g.Name)
	switch {
	// A name ends up in a path, where browsers resolve "." and "..".
	case strings.Trim(g.Name, ".") == "" || utf8.RuneCountInString(g.Name) > maxNameLength || strings.ContainsFunc(g.Name, unicode.IsControl):
		return g, invalid("name", "bad_name", "the name will not do; use 1 to %d ordinary characters", maxNameLength)
	case g.Role <= web.RolePublic:
		return g, invalid("role", "bad_role", "the role is missing; choose administrator, staff or display")
	case g.Role != web.RoleDisplay && len(g.Shelves) > 0:
		return g, invalid("shelves", "bad_shelves", "only a display can be confined to shelves; leave them out")
	case len(g.Shelves) > maxShelves || slices.ContainsFunc(g.Shelves, func(id string) bool { return id == "" || len(id) > maxShelfBytes }):
		return g, invalid("shelves", "bad_shelves", "the shelves will not do; list up to %d shelf ids, or none for all", maxShelves)
	}
	return g, nil
}

// folded makes names match whatever their case or width, as phone keyboards change both.
func folded(name string) string {
	return cases.Fold().String(norm.NFKC.String(strings.TrimSpace(name)))
}

func refusal(status int, code, format string, args ...any) *httpapi.Problem {
	problem := httpapi.Errorf(status, format, args...)
	problem.Code = code
	return problem
}

func invalid(field, code, format string, args ...any) error {
	problem := refusal(http.StatusUnprocessableEntity, code, format, args...)
	problem.Field = field
	return problem
}
