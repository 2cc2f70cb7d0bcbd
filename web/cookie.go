package web

import (
	"net/http"
	"time"
)

// cookieLife is the longest that browsers allow. The gate decides when a secret ends.
const cookieLife = 400 * 24 * time.Hour

// SetCookie gives the browser a secret that its scripts cannot read. An empty secret takes it back.
func SetCookie(w http.ResponseWriter, r *http.Request, name, secret string) {
	cookie := &http.Cookie{
		Name: name, Value: secret, Path: "/", MaxAge: int(cookieLife / time.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	}
	if secret == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}

// Cookie is the secret that the browser holds under a name, or empty.
func Cookie(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// renewScreen keeps an unattended screen paired for longer than a cookie lasts.
func renewScreen(w http.ResponseWriter, r *http.Request) {
	if secret := Cookie(r, ScreenCookie); secret != "" && CallerOf(r).Kind == ByScreen {
		SetCookie(w, r, ScreenCookie, secret)
	}
}
