package web

import "net/http"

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

// Route is one endpoint.
type Route struct {
	// Path is a whole chi pattern, such as /api/v1/destinations/{name}/block.
	Method, Path string
	// Role is the least role that may call it.
	Role Role
	// Handler returns an error only if it has written nothing. The server answers with it as problem+json.
	Handler func(http.ResponseWriter, *http.Request) error
}
