package api

import (
	"net/http"

	"shelfd/internal/auth"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

// AdminReset names an administrator and their new password. The answer leaves the password out.
type AdminReset struct {
	Name     string `json:"name"`
	Password string `json:"password,omitempty"`
}

func (s *Services) accountRoutes() []web.Route {
	return []web.Route{
		{Method: http.MethodGet, Path: "/api/v1/accounts", Role: web.RoleAdmin, Handler: s.listAccounts},
		{Method: http.MethodPost, Path: "/api/v1/accounts", Role: web.RoleAdmin, Handler: s.addAccount},
		{Method: http.MethodPut, Path: "/api/v1/accounts/{name}", Role: web.RoleAdmin, Handler: s.editAccount},
		{Method: http.MethodDelete, Path: "/api/v1/accounts/{name}", Role: web.RoleAdmin, Handler: s.removeAccount},
		{Method: http.MethodPost, Path: "/api/v1/admin/reset", Role: web.RoleAdmin, Handler: s.resetAdmin},
		{Method: http.MethodGet, Path: "/api/v1/tokens", Role: web.RoleAdmin, Handler: s.listTokens},
		{Method: http.MethodPost, Path: "/api/v1/tokens", Role: web.RoleAdmin, Handler: s.addToken},
		{Method: http.MethodDelete, Path: "/api/v1/tokens/{id}", Role: web.RoleAdmin, Handler: s.revoker(web.ByToken)},
	}
}

func (s *Services) listAccounts(w http.ResponseWriter, _ *http.Request) error {
	return httpapi.Write(w, struct {
		Accounts []auth.Grant `json:"accounts"`
	}{s.Access.Accounts()})
}

func (s *Services) addAccount(w http.ResponseWriter, r *http.Request) error {
	account, err := httpapi.Read[auth.Account](w, r)
	if err != nil {
		return err
	}
	added, err := s.Access.AddAccount(r.Context(), account)
	if err != nil {
		return err
	}
	return httpapi.WriteStatus(w, http.StatusCreated, added)
}

func (s *Services) editAccount(w http.ResponseWriter, r *http.Request) error {
	account, err := httpapi.Read[auth.Account](w, r)
	if err != nil {
		return err
	}
	name := httpapi.PathValue(r, "name")
	if account.Name != "" && account.Name != name {
		return httpapi.Errorf(http.StatusBadRequest, "an account cannot be renamed; add a new one and remove this one")
	}
	account.Name = name
	return httpapi.NoContent(w, s.Access.EditAccount(r.Context(), account, web.CallerOf(r).ID))
}

func (s *Services) removeAccount(w http.ResponseWriter, r *http.Request) error {
	return httpapi.NoContent(w, s.Access.RemoveAccount(r.Context(), httpapi.PathValue(r, "name")))
}

func (s *Services) resetAdmin(w http.ResponseWriter, r *http.Request) error {
	reset, err := httpapi.Read[AdminReset](w, r)
	if err != nil {
		return err
	}
	name, err := s.Access.Reset(r.Context(), reset.Name, reset.Password)
	if err != nil {
		return err
	}
	return httpapi.Write(w, AdminReset{Name: name})
}

func (s *Services) listTokens(w http.ResponseWriter, _ *http.Request) error {
	return httpapi.Write(w, struct {
		Tokens []auth.Issued `json:"tokens"`
	}{s.Access.List(web.ByToken)})
}

func (s *Services) addToken(w http.ResponseWriter, r *http.Request) error {
	grant, err := httpapi.Read[auth.Grant](w, r)
	if err != nil {
		return err
	}
	issued, secret, err := s.Access.AddToken(r.Context(), grant)
	if err != nil {
		return err
	}
	return httpapi.WriteStatus(w, http.StatusCreated, struct {
		auth.Issued
		Token string `json:"token"`
	}{issued, secret})
}

func (s *Services) revoker(kind web.CallerKind) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		return httpapi.NoContent(w, s.Access.Revoke(r.Context(), kind, httpapi.PathValue(r, "id")))
	}
}
