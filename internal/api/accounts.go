package api

import (
	"net/http"

	"shelfd/internal/access"
	"shelfd/internal/httpjson"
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
	return httpjson.Write(w, struct {
		Accounts []access.Grant `json:"accounts"`
	}{s.Access.Accounts()})
}

func (s *Services) addAccount(w http.ResponseWriter, r *http.Request) error {
	account, err := httpjson.Read[access.Account](w, r)
	if err != nil {
		return err
	}
	added, err := s.Access.AddAccount(r.Context(), account)
	if err != nil {
		return err
	}
	return httpjson.WriteStatus(w, http.StatusCreated, added)
}

func (s *Services) editAccount(w http.ResponseWriter, r *http.Request) error {
	account, err := httpjson.Read[access.Account](w, r)
	if err != nil {
		return err
	}
	name := httpjson.PathValue(r, "name")
	if account.Name != "" && account.Name != name {
		return httpjson.Errorf(http.StatusBadRequest, "an account cannot be renamed; add a new one and remove this one")
	}
	account.Name = name
	return httpjson.NoContent(w, s.Access.EditAccount(r.Context(), account, web.CallerOf(r).ID))
}

func (s *Services) removeAccount(w http.ResponseWriter, r *http.Request) error {
	return httpjson.NoContent(w, s.Access.RemoveAccount(r.Context(), httpjson.PathValue(r, "name")))
}

func (s *Services) resetAdmin(w http.ResponseWriter, r *http.Request) error {
	reset, err := httpjson.Read[AdminReset](w, r)
	if err != nil {
		return err
	}
	name, err := s.Access.Reset(r.Context(), reset.Name, reset.Password)
	if err != nil {
		return err
	}
	return httpjson.Write(w, AdminReset{Name: name})
}

func (s *Services) listTokens(w http.ResponseWriter, _ *http.Request) error {
	return httpjson.Write(w, struct {
		Tokens []access.Issued `json:"tokens"`
	}{s.Access.List(web.ByToken)})
}

func (s *Services) addToken(w http.ResponseWriter, r *http.Request) error {
	grant, err := httpjson.Read[access.Grant](w, r)
	if err != nil {
		return err
	}
	issued, secret, err := s.Access.AddToken(r.Context(), grant)
	if err != nil {
		return err
	}
	return httpjson.WriteStatus(w, http.StatusCreated, struct {
		access.Issued
		Token string `json:"token"`
	}{issued, secret})
}

func (s *Services) revoker(kind web.CallerKind) httpjson.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		return httpjson.NoContent(w, s.Access.Revoke(r.Context(), kind, httpjson.PathValue(r, "id")))
	}
}
