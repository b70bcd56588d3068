autocmd BufRead,BufNewFile *.br,*.brh,*.bri,*.brhi setlocal filetype=brook
