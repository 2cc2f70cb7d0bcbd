package auth

import (
	"context"
	"encoding/base64"
	"net/http"

	"rsc.io/qr"

	"shelfd/internal/httpapi"
	"shelfd/web"
)

const ownScreenPath = "/pair/own"

func (s *Service) screenRoutes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("POST /api/v1/pairing", web.RolePublic,
			"Ask for this screen to be paired; repeat it with the cookie that it sets, until it is", s.askToPair),
		httpapi.JSON("GET /api/v1/screens", web.RoleAdmin, "The paired screens, oldest first", s.listScreens),
		httpapi.Created("POST /api/v1/screens", web.RoleAdmin, "Approve the screen that shows a code", httpapi.BodyOnly(s.pair)),
		httpapi.Command("PUT /api/v1/screens/{id}", web.RoleAdmin, "Rename a screen, or change its shelves", s.editScreen),
		httpapi.Command("DELETE /api/v1/screens/{id}", web.RoleAdmin, "Unpair a screen",
			func(ctx context.Context, in httpapi.ID) error { return s.Revoke(ctx, web.ByScreen, in.ID) }),
		httpapi.JSON("POST /api/v1/kiosk-url", web.RoleAdmin,
			"Pair the box's own screen anew, and get the address that opens it", httpapi.BodyOnly(s.makeKioskURL)),
		httpapi.Raw("GET "+ownScreenPath, web.RolePublic, "", "", s.enterOwnScreen),
	}
}

type pairingState struct {
	Code    string     `json:"code,omitempty" doc:"Six digits for an administrator to approve"`
	Paired  bool       `json:"paired"`
	Address string     `json:"address,omitempty" doc:"The box's address on the network, given only to a browser on the box"`
	Setup   *setupCode `json:"setup,omitempty" doc:"Given only to a browser on the box, while there is no administrator"`
}

type setupCode struct {
	Link
	QR string `json:"qr" doc:"A data URL"`
}

func (s *Service) askToPair(ctx context.Context, in httpapi.HTTP) (pairingState, error) {
	pairing, err := s.AskToPair(web.Cookie(in.Request, web.ScreenCookie), clientNetwork(in.Request))
	if err != nil {
		return pairingState{}, err
	}
	web.SetCookie(in.Writer, in.Request, web.ScreenCookie, pairing.Secret)
	state := pairingState{Code: pairing.Code, Paired: pairing.Code == "" || s.demo}
	if !web.FromThisBox(in.Request) {
		return state, nil
	}
	state.Address = s.ports.PublicURL()
	// A box that is run through SHELFD_TOKEN may never get an account, and its shoppers must not be offered one.
	runByToken := state.Paired && s.tokenHash != ""
	if s.demo || runByToken || !s.NeedsSetup() {
		return state, nil
	}
	state.Setup, err = s.setupQR(ctx)
	return state, err
}

func (s *Service) setupQR(ctx context.Context) (*setupCode, error) {
	link, err := s.SetupLink(ctx)
	if err != nil {
		return nil, err
	}
	code, err := qr.Encode(link.URL, qr.M)
	if err != nil {
		return nil, err
	}
	return &setupCode{link, "data:image/png;base64," + base64.StdEncoding.EncodeToString(code.PNG())}, nil
}

type screenList struct {
	Screens []Issued `json:"screens"`
}

func (s *Service) listScreens(context.Context, httpapi.None) (screenList, error) {
	return screenList{s.List(web.ByScreen)}, nil
}

type approval struct {
	Code string `json:"code"`
	Screen
}

func (s *Service) pair(ctx context.Context, given approval) (Issued, error) {
	return s.Pair(ctx, given.Code, given.Screen)
}

type screenEdit struct {
	ID   string `path:"id"`
	Body Screen
}

func (s *Service) editScreen(ctx context.Context, in screenEdit) error {
	return s.EditScreen(ctx, in.ID, in.Body)
}

// OwnScreen is what to show on the box's own screen.
type OwnScreen struct {
	Shelves []string `json:"shelves" doc:"None keeps those that it has"`
}

func (s *Service) makeKioskURL(ctx context.Context, screen OwnScreen) (Link, error) {
	secret, err := s.PairOwnScreen(ctx, screen.Shelves)
	return Link{s.ports.OwnURL() + ownScreenPath + "?key=" + secret}, err
}

type ownScreenKey struct {
	Key string `query:"key"`
}

// enterOwnScreen moves the key into a cookie. The pairing page then shows the set-up link, or goes on to the kiosk.
func (s *Service) enterOwnScreen(w http.ResponseWriter, r *http.Request, in ownScreenKey) error {
	if caller, _ := s.Identify(in.Key); caller.Kind == web.ByScreen {
		web.SetCookie(w, r, web.ScreenCookie, in.Key)
	}
	http.Redirect(w, r, "/pair", http.StatusSeeOther)
	return nil
}
