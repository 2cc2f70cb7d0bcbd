package web

import (
	"fmt"
	"net/http"
)

// Role is what a caller may do. Each role may do all that the ones before it may.
type Role int

// The roles. The zero Role is none of them, so that a route cannot be left open by mistake.
const (
	// RolePublic needs no sign-in; the handler checks any credential itself.
	RolePublic Role = iota + 1
	RoleDisplay
	RoleStaff
	RoleAdmin
)

// RoleTill may only post sales. It is less than every other role, so that no comparison lets it in.
const RoleTill Role = -1

func (r Role) String() string {
	switch r {
	case RoleTill:
		return "till"
	case RolePublic:
		return "public"
	case RoleDisplay:
		return "display"
	case RoleStaff:
		return "staff"
	case RoleAdmin:
		return "administrator"
	}
	return ""
}

// MarshalText writes the role's name.
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a role's name.
func (r *Role) UnmarshalText(text []byte) error {
	for role := RoleTill; role <= RoleAdmin; role++ {
		if role.String() == string(text) {
			*r = role
			return nil
		}
	}
	return fmt.Errorf("%.40q is not a role; choose administrator, staff or display", text)
}

// Route is one endpoint.
type Route struct {
	// Path is a whole chi pattern, such as /api/v1/destinations/{name}/block.
	Method, Path string
	// Role is the least role that may call it.
	Role Role
	// Handler returns an error only if it has written nothing. The server answers with it as problem+json.
	Handler func(http.ResponseWriter, *http.Request) error
	// Stream marks an answer that does not end by itself. Such requests are
	// limited in number, and their context ends when the caller's access changes.
	Stream bool
	// Tills lets RoleTill call it too.
	Tills bool
}

func (r Route) admits(role Role) bool {
	if role == RoleTill {
		return r.Tills || r.Role == RolePublic
	}
	return role >= r.Role
}
