document.title = "allot";
