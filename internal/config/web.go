package config

import "regexp"

// Web is the [web] table.
type Web struct {
	// Hosts are the public DNS names that the box answers to. Its addresses and local names need no mention.
	Hosts []string `toml:"hosts"`
	// NoLocalName keeps the box from answering to HOSTNAME.local.
	NoLocalName bool `toml:"no_local_name"`
	// HTTPSListen turns HTTPS on, beside the plain address.
	HTTPSListen string `toml:"https_listen"`
	// CertFile and KeyFile are PEM files. Without them the box makes its own.
	CertFile string `toml:"cert_file"`
	KeyFile  string `toml:"key_file"`
}

var dnsName = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*\.?$`)

func (w Web) check() error {
	for _, host := range w.Hosts {
		if !dnsName.MatchString(host) {
			return Wrong("hosts", "%q is not a DNS name", host).
				WithFix(`write it with no scheme or port, such as "shelves.example.com"`)
		}
	}
	if err := checkKeyPair(w.CertFile, w.KeyFile); err != nil {
		return err
	}
	switch {
	case w.CertFile != "" && w.HTTPSListen == "":
		return Wrong("cert_file", "HTTPS is off").WithFix(`set https_listen, such as ":8443"`)
	case w.HTTPSListen != "":
		return checkListen("https_listen", w.HTTPSListen)
	}
	return nil
}
