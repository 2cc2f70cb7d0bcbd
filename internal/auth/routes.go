package auth

import (
	"context"
	"slices"

	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

// Routes serves sign-in, accounts, tokens and screens.
func (s *Service) Routes() []httpapi.Route {
	return slices.Concat(s.sessionRoutes(), s.screenRoutes(), []httpapi.Route{
		httpapi.JSON("GET /api/v1/accounts", web.RoleAdmin, "The people who can sign in, oldest first", s.listAccounts),
		httpapi.Created("POST /api/v1/accounts", web.RoleAdmin, "Add a person", httpapi.BodyOnly(s.AddAccount)),
		httpapi.Command("PUT /api/v1/accounts/{name}", web.RoleAdmin,
			"Set a person's role and shelves and, if one is given, their password", s.editAccount),
		httpapi.Command("DELETE /api/v1/accounts/{name}", web.RoleAdmin, "Remove a person and end their sessions",
			func(ctx context.Context, in httpapi.Name) error { return s.RemoveAccount(ctx, in.Name) }),
		httpapi.JSON("POST /api/v1/admin/reset", web.RoleAdmin,
			"Make a name an administrator with a new password, and lift the limits on signing in", httpapi.BodyOnly(s.resetAdmin)),
		httpapi.JSON("GET /api/v1/tokens", web.RoleAdmin, "The API tokens, without their secrets", s.listTokens),
		httpapi.Created("POST /api/v1/tokens", web.RoleAdmin, "Make an API token", httpapi.BodyOnly(s.addToken)),
		httpapi.Command("DELETE /api/v1/tokens/{id}", web.RoleAdmin, "Revoke a token, and end its streams",
			func(ctx context.Context, in httpapi.ID) error { return s.Revoke(ctx, web.ByToken, in.ID) }),
	})
}

type accountList struct {
	Accounts []Grant `json:"accounts"`
}

func (s *Service) listAccounts(context.Context, httpapi.None) (accountList, error) {
	return accountList{s.Accounts()}, nil
}

type accountEdit struct {
	httpapi.HTTP
	Name string `path:"name"`
	Body Account
}

func (s *Service) editAccount(ctx context.Context, in accountEdit) error {
	if in.Body.Name != "" && in.Body.Name != in.Name {
		return fault.New(fault.Invalid, "", "an account cannot be renamed").WithFix("add a new one and remove this one")
	}
	in.Body.Name = in.Name
	return s.EditAccount(ctx, in.Body, in.Caller().ID)
}

// AdminReset names an administrator and their new password. The answer leaves the password out.
type AdminReset struct {
	Name     string `json:"name" doc:"By default the first administrator"`
	Password string `json:"password,omitempty"`
}

func (s *Service) resetAdmin(ctx context.Context, reset AdminReset) (AdminReset, error) {
	name, err := s.Reset(ctx, reset.Name, reset.Password)
	return AdminReset{Name: name}, err
}

type tokenList struct {
	Tokens []Issued `json:"tokens"`
}

func (s *Service) listTokens(context.Context, httpapi.None) (tokenList, error) {
	return tokenList{s.List(web.ByToken)}, nil
}

type newToken struct {
	Issued
	Token string `json:"token" doc:"Never shown again"`
}

func (s *Service) addToken(ctx context.Context, grant Grant) (newToken, error) {
	issued, secret, err := s.AddToken(ctx, grant)
	return newToken{issued, secret}, err
}
