package auth

import (
	"context"

	"shelfd/internal/fault"
	"shelfd/web"
)

var errCannotPair = fault.New(fault.Forbidden, "cannot_pair", "a staff account cannot be used on a shoppers' screen").
	WithFix("sign in as an administrator or with a display account")

// SignInScreen signs in on a screen that shoppers can touch, so its secret is never more than a display's.
// An administrator's password pairs the screen. A display account gets a session.
func (s *Service) SignInScreen(ctx context.Context, attempt Attempt, screen Screen) (secret string, err error) {
	person, err := s.verify(attempt)
	switch {
	case err != nil:
		return "", err
	case person.Role == web.RoleDisplay:
		return s.admit(ctx, person)
	case person.Role != web.RoleAdmin:
		return "", errCannotPair
	}
	grant, err := screen.grant()
	if err != nil {
		return "", err
	}
	secret = newSecret()
	paired := newCredential(web.ByScreen, grant, secret, s.now())
	return secret, s.change(ctx, mustStore, func(next *state) error { return next.issue(paired) })
}
