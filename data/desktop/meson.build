datadir = get_option('datadir')
install_data('org.clew.Clew.desktop', install_dir: datadir / 'applications')
install_data('org.clew.Clew.metainfo.xml', install_dir: datadir / 'metainfo')
install_data('org.clew.Clew.xml', install_dir: datadir / 'mime/packages')
install_data('org.clew.Clew.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data('org.clew.Clew-symbolic.svg', install_dir: datadir / 'icons/hicolor/symbolic/apps')

# Not gnome.post_install(), which refuses to configure where one of the tools is missing.
meson.add_install_script('update-caches.sh', datadir)
