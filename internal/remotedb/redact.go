package remotedb

import (
	"net/url"
	"strings"
)

const hidden = "xxxxx"

func passwordOf(u *url.URL) string {
	if password, set := u.User.Password(); set {
		return password
	}
	return u.Query().Get("password")
}

// redact keeps what tells one database from another. Options go, since some are secrets.
func redact(u *url.URL) string {
	shown := url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: u.Path}
	return shown.Redacted()
}

// Redact removes the target's password from a message.
func (t *Target) Redact(message string) string {
	if t.password == "" {
		return message
	}
	encoded := strings.TrimPrefix(url.UserPassword("", t.password).String(), ":")
	return strings.NewReplacer(t.password, hidden, encoded, hidden, url.QueryEscape(t.password), hidden).Replace(message)
}
