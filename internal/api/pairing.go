package api

import (
	"encoding/base64"
	"net/http"

	"rsc.io/qr"

	"shelfd/internal/auth"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

const ownScreenPath = "/pair/own"

// OwnScreen is the shelves to show on the box's own screen. None keeps those that it has.
type OwnScreen struct {
	Shelves []string `json:"shelves"`
}

type pairingView struct {
	// Code is empty once the screen is paired.
	Code    string `json:"code,omitempty"`
	Paired  bool   `json:"paired"`
	Address string `json:"address,omitempty"`
	// Setup is given only to the box's own screen, until there is an administrator.
	Setup *setupView `json:"setup,omitempty"`
}

type setupView struct {
	Link
	QR string `json:"qr"`
}

func (s *Services) pairingRoutes() []web.Route {
	return []web.Route{
		{Method: http.MethodPost, Path: "/api/v1/pairing", Role: web.RolePublic, Handler: s.askToPair},
		{Method: http.MethodGet, Path: "/api/v1/screens", Role: web.RoleAdmin, Handler: s.listScreens},
		{Method: http.MethodPost, Path: "/api/v1/screens", Role: web.RoleAdmin, Handler: s.pairScreen},
		{Method: http.MethodPut, Path: "/api/v1/screens/{id}", Role: web.RoleAdmin, Handler: s.editScreen},
		{Method: http.MethodDelete, Path: "/api/v1/screens/{id}", Role: web.RoleAdmin, Handler: s.revoker(web.ByScreen)},
		{Method: http.MethodPost, Path: "/api/v1/kiosk-url", Role: web.RoleAdmin, Handler: s.makeKioskURL},
		{Method: http.MethodGet, Path: ownScreenPath, Role: web.RolePublic, Handler: s.enterOwnScreen},
	}
}

func (s *Services) askToPair(w http.ResponseWriter, r *http.Request) error {
	pairing, err := s.Access.AskToPair(web.Cookie(r, web.ScreenCookie), clientNetwork(r))
	if err != nil {
		return withRetryAfter(w, err)
	}
	web.SetCookie(w, r, web.ScreenCookie, pairing.Secret)
	view := pairingView{Code: pairing.Code, Paired: pairing.Code == "" || s.Demo}
	if !web.FromThisBox(r) {
		return httpapi.Write(w, view)
	}
	view.Address = s.Ports.PublicURL()
	// A box that is run through SHELFD_TOKEN may never get an account, and its shoppers must not be offered one.
	if s.needsSetup() && (!view.Paired || !s.Access.HasFixedToken()) {
		if view.Setup, err = s.setupView(r); err != nil {
			return err
		}
	}
	return httpapi.Write(w, view)
}

func (s *Services) setupView(r *http.Request) (*setupView, error) {
	link, err := s.SetupLink(r.Context())
	if err != nil {
		return nil, err
	}
	code, err := qr.Encode(link.URL, qr.M)
	if err != nil {
		return nil, err
	}
	return &setupView{link, "data:image/png;base64," + base64.StdEncoding.EncodeToString(code.PNG())}, nil
}

func (s *Services) listScreens(w http.ResponseWriter, _ *http.Request) error {
	return httpapi.Write(w, struct {
		Screens []auth.Issued `json:"screens"`
	}{s.Access.List(web.ByScreen)})
}

func (s *Services) pairScreen(w http.ResponseWriter, r *http.Request) error {
	body, err := httpapi.Read[struct {
		Code string
		auth.Screen
	}](w, r)
	if err != nil {
		return err
	}
	paired, err := s.Access.Pair(r.Context(), body.Code, body.Screen)
	if err != nil {
		return err
	}
	return httpapi.WriteStatus(w, http.StatusCreated, paired)
}

func (s *Services) editScreen(w http.ResponseWriter, r *http.Request) error {
	screen, err := httpapi.Read[auth.Screen](w, r)
	if err != nil {
		return err
	}
	return httpapi.NoContent(w, s.Access.EditScreen(r.Context(), httpapi.PathValue(r, "id"), screen))
}

func (s *Services) makeKioskURL(w http.ResponseWriter, r *http.Request) error {
	screen, err := httpapi.Read[OwnScreen](w, r)
	if err != nil {
		return err
	}
	secret, err := s.Access.PairOwnScreen(r.Context(), screen.Shelves)
	if err != nil {
		return err
	}
	return httpapi.Write(w, Link{s.Ports.OwnURL() + ownScreenPath + "?key=" + secret})
}

// enterOwnScreen moves the key into a cookie. The pairing page then shows the set-up link, or goes on to the kiosk.
func (s *Services) enterOwnScreen(w http.ResponseWriter, r *http.Request) error {
	key := r.URL.Query().Get("key")
	if caller, _ := s.Access.Identify(key); caller.Kind == web.ByScreen {
		web.SetCookie(w, r, web.ScreenCookie, key)
	}
	http.Redirect(w, r, "/pair", http.StatusSeeOther)
	return nil
}
