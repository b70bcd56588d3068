runtime! ftplugin/c.vim
setlocal cindent
