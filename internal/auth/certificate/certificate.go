// Package certificate supplies the certificate for HTTPS: the store's own, or one that the box signs itself.
package certificate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"

	"shelfd/internal/plumbing/disk"
)

// Config serves the certificate in two PEM files, and follows them when they are renewed.
func Config(certFile, keyFile string) (*tls.Config, error) {
	f := &files{certFile: certFile, keyFile: keyFile}
	if err := f.refresh(); err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}, GetCertificate: f.current}, nil
}

type files struct {
	certFile, keyFile string

	mutex    sync.Mutex
	loaded   *tls.Certificate
	modified time.Time
}

func (f *files) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	_ = f.refresh() // half-way through a renewal, the last good pair serves
	return f.loaded, nil
}

func (f *files) refresh() error {
	info, err := os.Stat(f.certFile)
	if err != nil || (f.loaded != nil && info.ModTime().Equal(f.modified)) {
		return err
	}
	pair, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err == nil {
		f.loaded = &pair
		f.modified = info.ModTime()
	}
	return err
}

// EnsureSelfSigned writes a key and a certificate for the names and addresses into one file, unless it exists.
func EnsureSelfSigned(path string, names []string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, err := selfSigned(names)
	if err != nil {
		return err
	}
	return disk.WriteFile(path, text)
}

func selfSigned(names []string) ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "shelfd"},
		// Fixed dates, because the box's clock may be wrong at its first start.
		NotBefore: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, BasicConstraintsValid: true,
	}
	for _, name := range names {
		if address := net.ParseIP(name); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else if name != "" {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), err
}
