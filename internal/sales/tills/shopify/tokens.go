package shopify

import (
	"context"
	"net/http"
	"net/url"
	"sync/atomic"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/plumbing/redact"
	"shelfd/internal/sales/tills/pos"
)

// tokens trades an app's client id and secret for access tokens, which last a day and are never stored.
type tokens struct {
	api     *pos.API
	till    config.Till
	current atomic.Pointer[string]
}

// use calls send with a token, and once more with a new one if that is refused: it has run out, or predates a scope.
func (t *tokens) use(ctx context.Context, send func(token string) error) error {
	if t.till.Token != "" {
		return send(string(t.till.Token))
	}
	if token := t.current.Load(); token != nil {
		err := masked(send(*token), *token)
		if !fault.HasCode(err, pos.CodeCredentials) && !fault.HasCode(err, pos.CodePermission) {
			return err
		}
	}
	token, err := t.fetch(ctx)
	if err != nil {
		return err
	}
	t.current.Store(&token)
	return masked(send(token), token)
}

func masked(err error, token string) error {
	if err == nil {
		return nil
	}
	known := fault.From(err)
	known.Message = redact.Text(known.Message, token)
	return known
}

type grant struct {
	Token string `json:"access_token"`
}

func (t *tokens) fetch(ctx context.Context) (string, error) {
	form := url.Values{
		"grant_type": {"client_credentials"}, "client_id": {t.till.ClientID}, "client_secret": {string(t.till.ClientSecret)},
	}
	granted, _, err := pos.Call[grant](ctx, t.api, pos.Request{
		Path:   "/admin/oauth/access_token",
		Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
		Body:   []byte(form.Encode()),
	})
	switch {
	// OAuth answers 400 to a wrong client.
	case fault.HasCode(err, pos.CodeAnswer), fault.HasCode(err, pos.CodePermission):
		return "", fault.New(fault.Remote, pos.CodeCredentials, "%s", fault.From(err).Message).WithFix("%s", t.api.CredentialsFix)
	case err == nil && granted.Token == "":
		return "", t.api.Fault(pos.CodeCredentials, "it gave no token")
	}
	return granted.Token, err
}
